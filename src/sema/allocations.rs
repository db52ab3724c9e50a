//! Host variables that hold the only pointer to their device memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Access, Model, Ref};
use crate::syntax::ast::*;

impl Model<'_> {
    /// A file's local pointers that only an allocation sets, and whose value is never kept elsewhere.
    pub fn sole_pointers(&self, file: usize) -> FxHashSet<Ref<VariableId>> {
        let tree = self.tree(file);
        let is_allocation = |&it: &Ref<ExprId>| self.outside_name(it).is_some_and(allocates);
        if !self.expressions_in(file).any(|it| is_allocation(&it)) {
            return FxHashSet::default();
        }
        let mut users = FxHashMap::default();
        for expr in self.expressions_in(file) {
            users.extend(tree.operands(expr.id).map(|it| (it, expr.id)));
        }
        let mut verdicts: FxHashMap<VariableId, bool> = FxHashMap::default();
        for expr in self.expressions_in(file) {
            if let ExprKind::Local(id) = tree[expr.id].kind {
                let verdict = verdicts
                    .entry(id)
                    .or_insert_with(|| self.starts_empty(expr.with(id)));
                *verdict = *verdict && self.keeps_no_copy(&users, expr);
            }
        }
        let sole = verdicts.into_iter().filter(|it| it.1);
        sole.map(|it| Ref::new(file, it.0)).collect()
    }

    fn starts_empty(&self, variable: Ref<VariableId>) -> bool {
        let (own, words) = (&self[variable], self.words(variable.file()));
        let is_null = |value: ExprId| {
            let text = words.spelling(self[variable.with(value)].span);
            matches!(text.as_str(), "0" | "NULL" | "nullptr")
        };
        own.role == Role::Local
            && own.is_private()
            && matches!(own.ty.layers[..], [Layer::Pointer { .. }])
            && own.value.is_none_or(is_null)
    }

    /// The name of the function that an expression calls, if it is none of the project's.
    fn outside_name(&self, expr: Ref<ExprId>) -> Option<&str> {
        let call = self.call_of(expr)?;
        (!call.is_launch && call.callees.functions.is_empty()).then_some(call.name)
    }

    fn keeps_no_copy(&self, users: &FxHashMap<ExprId, ExprId>, mut expr: Ref<ExprId>) -> bool {
        let mut is_variable_itself = false;
        while let Some(outer) = users.get(&expr.id).map(|&it| expr.with(it)) {
            match &self[outer].kind {
                ExprKind::Paren(_) => {}
                ExprKind::Cast(ty, _) if !ty.is_reference() => {}
                ExprKind::Unary("&", _) if !is_variable_itself => is_variable_itself = true,
                ExprKind::Call(_, arguments) => {
                    return self
                        .outside_name(outer)
                        .is_some_and(|name| match is_variable_itself {
                            true => allocates(name) && arguments.first() == Some(&expr.id),
                            false => only_uses(name),
                        });
                }
                _ if is_variable_itself => return false,
                ExprKind::Binary("+", ..) => {}
                ExprKind::Binary("==" | "!=", ..) | ExprKind::Unary("!", _) => return true,
                ExprKind::Launch { arguments, .. } => {
                    let position = arguments.iter().position(|&it| it == expr.id);
                    return position.is_some_and(|it| !self.kernel_keeps(outer, it));
                }
                _ => return false,
            }
            expr = outer;
        }
        false
    }

    fn kernel_keeps(&self, launch: Ref<ExprId>, position: usize) -> bool {
        let kernels = self.call_of(launch).map(|it| &it.callees.functions);
        kernels.filter(|it| !it.is_empty()).is_none_or(|all| {
            all.iter().any(|&kernel| {
                let parameter = self[kernel].parameters.get(position);
                let is_pointer = self.parameter_types(kernel).nth(position);
                is_pointer.is_none_or(|it| it.depth == 0)
                    || parameter.is_none_or(|&it| self.access(kernel, it).contains(Access::KEEPS))
            })
        })
    }
}

fn allocates(name: &str) -> bool {
    matches!(name, "cudaMalloc" | "cudaMallocPitch" | "cudaMallocAsync")
}

fn only_uses(name: &str) -> bool {
    (["cudaMemcpy", "cudaMemset", "cudaFree"].iter()).any(|it| name.starts_with(it))
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    #[test]
    fn a_pointer_is_sole_until_its_value_can_be_found_elsewhere() {
        let kernels = "__global__ void read(float* p, float* out) { out[0] = p[0]; }
            __global__ void keep(float* p, float** out) { out[0] = p; }
            void helper(float*);";
        for (uses, expected) in [
            ("read<<<1, 1>>>(p + 1, q); cudaFree(p);", true),
            ("if (p != NULL) cudaMemset((void*)p, 0, 4);", true),
            ("q = p;", false),
            ("p = q;", false),
            ("float* r = p + 1;", false),
            ("helper(p);", false),
            ("cudaMemcpy(all, &p, 8, cudaMemcpyHostToDevice);", false),
            ("keep<<<1, 1>>>(p, all);", false),
            ("[&] { std::swap(p, q); }();", false),
        ] {
            let source = format!(
                "{kernels} void f(float* q, float** all) {{
                    float* p = nullptr; cudaMalloc((void**)&p, 8); {uses} }}"
            );
            let found = with_model(&source, |model| model.sole_pointers(0).len());
            assert_eq!(found, usize::from(expected), "{uses}");
        }
    }
}
