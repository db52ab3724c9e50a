//! The call graph of device code, and walks through it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::{Call, Crowd, Form, Members};
use super::{CallRef, FnRef, Model};
use crate::syntax::Qualifiers;

#[derive(Debug, Default)]
pub struct Graph<'a> {
    /// By file and function: the calls that it makes in the device pass, launches apart.
    calls: Vec<Vec<Vec<CallRef>>>,
    /// The functions that may run on a device.
    reached: FxHashSet<FnRef>,
    /// The calls that those make, by their callees.
    pub(super) callers: FxHashMap<FnRef, Vec<CallRef>>,
    pub(super) crowds: FxHashMap<Crowd<'a>, Vec<CallRef>>,
    members: Members<'a>,
}

impl<'a> Model<'a> {
    pub(super) fn list_device_calls(&mut self) {
        self.graph.calls = self.each_file(|file| {
            let mut calls = vec![Vec::new(); self.tree(file).functions.len()];
            for id in self.calls_in(file) {
                let call = self.call(id);
                let runs = self.words(file).on_device(call.span.start)
                    && !call.is_launch
                    && call.form != Form::Mention;
                if let Some(caller) = self.caller(id).filter(|_| runs) {
                    calls[caller.id.index()].push(id);
                }
            }
            calls
        });
    }

    pub(super) fn link_graph(&mut self) {
        let mut members = Members::default();
        for &crowd in self
            .all_calls()
            .flat_map(|it| &self.call(it).callees.crowds)
        {
            members.list(self, crowd);
        }
        self.graph.members = members;
        // Libraries call operators on the device in ways that no call here shows.
        let is_root = |it: &FnRef| {
            let (qualifiers, name) = (self.qualifiers(*it), self.identity(*it).name);
            let is_unseen = !name.starts_with(|it: char| it.is_alphabetic() || "_{~".contains(it));
            qualifiers.is_device_only() || (qualifiers.any(Qualifiers::DEVICE) && is_unseen)
        };
        self.graph.reached = self.closure(self.functions().filter(is_root));
        let mut callers: FxHashMap<FnRef, Vec<CallRef>> = FxHashMap::default();
        let mut crowds: FxHashMap<Crowd, Vec<CallRef>> = FxHashMap::default();
        let reached = self.functions().filter(|&it| self.runs_on_device(it));
        for &id in reached.flat_map(|it| self.calls_of(it)) {
            let callees = &self.call(id).callees;
            for &callee in &callees.functions {
                callers.entry(callee).or_default().push(id);
            }
            for &crowd in &callees.crowds {
                crowds.entry(crowd).or_default().push(id);
            }
        }
        (self.graph.callers, self.graph.crowds) = (callers, crowds);
    }

    /// Some functions, and all that they call.
    pub fn closure(&self, roots: impl IntoIterator<Item = FnRef>) -> FxHashSet<FnRef> {
        let mut reached = FxHashSet::from_iter(roots);
        let mut pending = Vec::from_iter(reached.iter().copied());
        let mut crowds = FxHashSet::default();
        while let Some(function) = pending.pop() {
            for &id in self.calls_of(function) {
                let callees = &self.call(id).callees;
                let new = callees.crowds.iter().filter(|it| crowds.insert(**it));
                let members = new.flat_map(|&it| self.members(it));
                let all = callees.functions.iter().copied().chain(members);
                pending.extend(all.filter(|it| reached.insert(*it)));
            }
        }
        reached
    }

    /// Some functions, and all in device code that lead to one of them.
    pub fn leading_to(&self, goals: impl IntoIterator<Item = FnRef>) -> FxHashSet<FnRef> {
        let mut pending: Vec<FnRef> = goals.into_iter().collect();
        let mut found: FxHashSet<FnRef> = pending.iter().copied().collect();
        let mut crowds = Vec::from_iter(&self.graph.crowds);
        while !pending.is_empty() {
            let mut named: FxHashMap<&str, Vec<FnRef>> = FxHashMap::default();
            while let Some(function) = pending.pop() {
                let name = self.identity(function).name;
                named.entry(name).or_default().push(function);
                let calls = self.graph.callers.get(&function).into_iter().flatten();
                let callers = calls.filter_map(|&it| self.caller(it));
                pending.extend(callers.filter(|it| found.insert(*it)));
            }
            let leads = |(crowd, _): &mut (&Crowd<'a>, _)| {
                let mut namesakes = named.get(crowd.shape.name).into_iter().flatten();
                let is_seen = self.crowd_test(**crowd);
                namesakes.any(|it| is_seen(it) && self.has_shape(*it, crowd.shape))
            };
            let calls = crowds.extract_if(.., leads).flat_map(|it| it.1);
            let callers = calls.filter_map(|&it| self.caller(it));
            pending.extend(callers.filter(|it| found.insert(*it)));
        }
        found
    }

    /// The calls that a function makes on the device, in the order in which they end.
    pub fn calls_of(&self, function: FnRef) -> &[CallRef] {
        &self.graph.calls[function.file()][function.id.index()]
    }

    pub(super) fn members(&self, crowd: Crowd<'a>) -> impl Iterator<Item = FnRef> {
        self.graph.members.of(self, crowd)
    }

    /// All that a call may reach, be they too many to list with it.
    pub fn candidates(&self, call: &Call<'a>) -> impl Iterator<Item = FnRef> {
        let members = call.callees.crowds.iter().flat_map(|&it| self.members(it));
        call.callees.functions.iter().copied().chain(members)
    }

    /// The same for many calls, with the members of each crowd once.
    pub fn candidates_of_all<'c>(&self, calls: impl Iterator<Item = &'c Call<'a>>) -> Vec<FnRef>
    where
        'a: 'c,
    {
        let (mut all, mut crowds) = (Vec::new(), FxHashSet::default());
        for Call { callees, .. } in calls {
            let new = callees.crowds.iter().filter(|it| crowds.insert(**it));
            all.extend(new.flat_map(|&it| self.members(it)));
            all.extend(&callees.functions);
        }
        all
    }

    pub fn callees(&self, function: FnRef) -> impl Iterator<Item = FnRef> {
        let calls = self.calls_of(function).iter();
        calls.flat_map(|&it| self.candidates(self.call(it)))
    }

    /// Whether device code lists a function among a call's callees.
    pub fn is_called(&self, function: FnRef) -> bool {
        self.graph.callers.contains_key(&function)
    }

    pub fn runs_on_device(&self, function: FnRef) -> bool {
        self.graph.reached.contains(&function)
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;
    use crate::sema::{Effects, Exits};

    #[test]
    fn a_function_for_both_sides_runs_on_the_device_only_if_called_there() {
        let source = "__host__ __device__ void a() {} __host__ __device__ void b() {} __global__ void k() { a(); }";
        with_model(source, |model| {
            assert_eq!(
                ["a", "b"].map(|it| model.runs_on_device(model.function_named(it))),
                [true, false]
            )
        });
    }

    #[test]
    fn a_guess_leads_no_function_of_the_host_to_the_device() {
        let source = "struct Image { void load() {} }; struct Tile { __device__ void load() {} };
            __host__ __device__ void both() { elsewhere().load(); } __global__ void k() { both(); }";
        with_model(source, |model| {
            let loads = model
                .functions()
                .filter(|&it| model.identity(it).name == "load");
            assert_eq!(
                Vec::from_iter(loads.map(|it| model.runs_on_device(it))),
                [false, true]
            )
        });
    }

    #[test]
    fn a_condition_may_be_a_template_s_argument() {
        let source = "template <bool On> __device__ void f(int) { __syncthreads(); }
            template <class P> __global__ void k() { f<!P::a || P::b>(1); }";
        with_model(source, |model| {
            assert!(
                model
                    .effects(model.function_named("k"))
                    .contains(Effects::BARRIER)
            )
        });
    }

    #[test]
    fn a_member_is_constructed_though_a_parameter_has_its_name() {
        let gate = "struct Gate { __device__ Gate(int) { __syncthreads(); } };";
        for class in [
            "struct A { Gate gate; __device__ A(int gate) : gate(gate) {} };",
            "struct A { Gate gate; __device__ A(int); }; __device__ A::A(int gate) : gate(gate) {}",
        ] {
            let source = format!("{gate} {class} __global__ void k() {{ A a(1); }}");
            with_model(&source, |model| {
                let effects = model.effects(model.function_named("k"));
                assert!(effects.contains(Effects::BARRIER), "{class}")
            });
        }
    }

    #[test]
    fn a_template_that_constructs_its_parameter_is_not_recursive() {
        let source = "template <class F> struct Each { F f; __device__ Each(F f) : f(f) {} };
            __global__ void k() { Each<decltype(elsewhere())> each(elsewhere()); }";
        with_model(source, |model| {
            assert_eq!(crate::sema::recursive_calls(model), [])
        });
    }

    #[test]
    fn a_conversion_for_a_host_overload_does_not_run_on_the_device() {
        let source = "void slow() {} template <class T> struct Range { Range(T) { slow(); } };
            template <class T> Range<T> sqrt(const Range<T> &it);
            __device__ float root(float x) { return sqrt(x); }";
        with_model(source, |model| {
            assert!(!model.runs_on_device(model.function_named("slow")))
        });
    }

    #[test]
    fn a_barrier_is_found_among_any_number_of_guesses() {
        for count in [2, 100] {
            let idle = |it| format!("struct A{it} {{ __device__ void run(int) {{}} }};");
            let source = String::from_iter((0..count).map(idle))
                + "struct B { __device__ void run(int i) { wait(i); } };
                __device__ void wait(int i) { if (i) return; __syncthreads(); }
                __global__ void k() { elsewhere().run(threadIdx.x); }";
            with_model(&source, |model| {
                let [k, wait] = ["k", "wait"].map(|it| model.function_named(it));
                assert!(model.effects(k).contains(Effects::BARRIER));
                assert!(model.closure([k]).contains(&wait));
                assert!(model.leading_to([wait]).contains(&k));
                assert_eq!(Exits::of(model, wait).partings.len(), 1);
            });
        }
    }
}
