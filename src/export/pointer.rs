//! Objects, addresses and pointers.
//!
//! OpenCL C needs each pointer's address space. GLSL has no pointers: there one is an index into a
//! root that is known when the kernel is printed.

use super::printer::{POSTFIX, PREFIX, Place, Printer, Result, Value};
use super::spell::COMPONENTS;
use super::types::{BOOL, INT, Pointer, Region, Root, Space, Ty, VOID};

/// The index that stands for a null pointer.
const NULL: &str = "const int $ = -2147483647 - 1;\n";

fn sum(left: &Value, operator: &str, right: &Value) -> Value {
    match (left.text.as_str(), operator, right.text.as_str()) {
        (_, _, "0") => Value::new(&left.text, left.level, INT),
        ("0", "+", _) => Value::new(&right.text, right.level, INT),
        _ => Value::new(
            format!("{} {operator} {}", left.at(11), right.at(12)),
            11,
            INT,
        ),
    }
}

fn scaled(index: &Value, operator: &str, factor: usize) -> Value {
    match index.text == "0" || factor == 1 {
        true => Value::new(&index.text, index.level, INT),
        false => Value::new(format!("{} {operator} {factor}", index.at(12)), 12, INT),
    }
}

impl Place {
    fn index(&self) -> Option<Value> {
        let (text, level) = self.address.as_ref()?;
        Some(Value::new(text, *level, INT))
    }
}

fn placed(text: String, level: u8, ty: Ty, mut region: Region, index: Option<Value>) -> Value {
    region.root = region.root.filter(|_| index.is_some());
    let address = index.map(|it| (it.text, it.level));
    Value {
        place: Some(Place { region, address }),
        ..Value::new(text, level, ty)
    }
}

impl Printer<'_, '_> {
    /// A variable, as an object.
    pub fn object(&self, name: &str, ty: Ty, space: Space, is_const: bool) -> Value {
        let region = Region {
            space,
            is_const,
            is_volatile: false,
            root: Some(Root::Variable(name.to_owned(), ty.clone())),
        };
        let index = self.is_glsl().then(|| Value::atom("0", INT));
        placed(name.to_owned(), POSTFIX, ty, region, index)
    }

    /// The value that an expression has as an operand: an array becomes a pointer.
    pub fn operand(&mut self, value: Value) -> Result<Value> {
        match (&value.ty, &value.place) {
            (Ty::Array(element, length), Some(place)) => {
                let ty = Ty::pointer((**element).clone(), place.region.clone());
                Ok(match place.index().filter(|_| self.is_glsl()) {
                    Some(index) => Value {
                        ty,
                        ..scaled(&index, "*", *length)
                    },
                    None => Value::new(&value.text, value.level, ty),
                })
            }
            (Ty::Flag, _) => self.convert(value, &BOOL),
            _ => Ok(value),
        }
    }

    pub fn address(&mut self, value: Value) -> Result<Value> {
        let Some(place) = &value.place else {
            return self.refuse("the address of a temporary");
        };
        if matches!(value.ty, Ty::Pointer(_)) {
            return self.refuse("a pointer to a pointer");
        }
        let ty = Ty::pointer(value.ty.clone(), place.region.clone());
        let mut pointer = match place.index() {
            Some(index) => Value { ty, ..index },
            None if matches!(value.ty, Ty::Array(..)) && !self.is_glsl() => {
                let text = format!("({}){}", self.spell(&ty)?, value.at(PREFIX));
                Value::new(text, PREFIX, ty)
            }
            None => Value::new(format!("&{}", value.at(PREFIX)), PREFIX, ty),
        };
        pointer.pointee = Some(Box::new(value));
        Ok(pointer)
    }

    pub fn root<'p>(&self, pointer: &'p Pointer) -> Result<&'p Root> {
        let root = pointer.region.root.as_ref();
        root.ok_or_else(|| self.refusal("a pointer that is no index into one array"))
    }

    pub fn dereference(&mut self, value: Value) -> Result<Value> {
        let value = self.operand(value)?;
        if let Some(pointee) = value.pointee {
            return Ok(*pointee);
        }
        let Ty::Pointer(pointer) = &value.ty else {
            return self.refuse(format!("`*` on `{}`", value.ty.label()));
        };
        self.ensure_usable(pointer)?;
        let (text, level) = match self.is_glsl() {
            true => (self.element(pointer, &value)?, POSTFIX),
            false => (format!("*{}", value.at(PREFIX)), PREFIX),
        };
        let Pointer { to, region } = (**pointer).clone();
        Ok(placed(text, level, to, region, Some(value)))
    }

    fn ensure_usable(&self, pointer: &Pointer) -> Result<()> {
        match pointer.region.space {
            Space::Open => self.refuse("a pointer whose target is not known"),
            Space::Shared | Space::Global if pointer.region.is_volatile => {
                self.refuse("`volatile` memory, through which threads talk without a barrier,")
            }
            _ => Ok(()),
        }
    }

    /// GLSL's text for what a pointer points to.
    fn element(&mut self, pointer: &Pointer, index: &Value) -> Result<String> {
        let (mut text, mut whole) = match self.root(pointer)? {
            Root::Variable(name, whole) => (name.clone(), whole),
            root => return Ok(format!("{}[{}]", self.view(root, &pointer.to)?, index.text)),
        };
        let mut indices = Vec::new();
        while *whole != pointer.to {
            let Ty::Array(element, length) = whole else {
                return self.refuse("a variable that is read as another type");
            };
            let part = scaled(index, "/", element.size() / pointer.to.size().max(1));
            indices.push(if indices.is_empty() || *length == 1 {
                part
            } else {
                scaled(&part, "%", *length)
            });
            whole = element;
        }
        match indices.len() {
            0 if index.text != "0" => return self.refuse("an offset from a single variable"),
            2.. if !self.is_repeatable(index) => {
                return self.refuse("this index into an array of arrays");
            }
            _ => text.extend(indices.iter().map(|it| format!("[{}]", it.text))),
        }
        Ok(text)
    }

    /// `pointer + count` or `pointer - count`.
    pub fn advance(&mut self, pointer: &Value, operator: &str, count: Value) -> Result<Value> {
        if let Some(it) = pointer.ty.as_pointer().filter(|_| self.is_glsl()) {
            self.root(it)?;
        }
        let count = self.convert(count, &INT)?;
        Ok(Value {
            ty: pointer.ty.clone(),
            ..sum(pointer, operator, &count)
        })
    }

    pub fn index(&mut self, base: Value, index: Value) -> Result<Value> {
        if !index.ty.is_integer() {
            return self.refuse(format!("an index of type `{}`", index.ty.label()));
        }
        let (ty, region) = match (&base.ty, &base.place) {
            (Ty::Array(element, _), Some(place)) => ((**element).clone(), place.region.clone()),
            (Ty::Pointer(pointer), _) if !self.is_glsl() => {
                (pointer.to.clone(), pointer.region.clone())
            }
            (Ty::Pointer(_), _) => {
                let pointer = self.advance(&base, "+", index)?;
                return self.dereference(pointer);
            }
            _ => return self.refuse(format!("an index into `{}`", base.ty.label())),
        };
        let pointer = Pointer { to: ty, region };
        self.ensure_usable(&pointer)?;
        let signed = self.convert(index.clone(), &INT)?;
        let shown = if index.ty == super::types::UINT {
            &index
        } else {
            &signed
        };
        let text = format!("{}[{}]", base.at(POSTFIX), shown.text);
        let address = match pointer.region.root {
            Some(_) => Some(sum(&self.operand(base)?, "+", &signed)),
            None => None,
        };
        Ok(placed(text, POSTFIX, pointer.to, pointer.region, address))
    }

    /// A field, if the object has one of that name.
    pub fn field(&mut self, object: &Value, name: &str) -> Result<Option<Value>> {
        let found = match &object.ty {
            Ty::Vector(scalar, count) => {
                let (ty, at) = (
                    Ty::Scalar(*scalar),
                    COMPONENTS[..*count].iter().position(|it| *it == name),
                );
                at.map(|at| (name.to_owned(), at * ty.size(), ty))
            }
            Ty::Record(record) => (record.fields.iter().find(|it| it.name == name))
                .map(|it| (self.field_name(record, name), it.offset, it.ty.clone())),
            _ => None,
        };
        let Some((name, offset, ty)) = found else {
            return Ok(None);
        };
        let through = object.place.as_ref().and_then(Place::index);
        let text = match &through {
            Some(pointer) if !self.is_glsl() && matches!(object.ty, Ty::Record(_)) => {
                format!("{}->{name}", pointer.at(POSTFIX))
            }
            _ => format!("{}.{name}", object.at(POSTFIX)),
        };
        let Some(mut region) = object.place.clone().map(|it| it.region) else {
            return Ok(Some(Value::atom(text, ty)));
        };
        let (size, whole) = (ty.size().max(1), object.ty.size());
        let position = Value::atom((offset / size).to_string(), INT);
        let address = match (&region.root, through) {
            // OpenCL C cannot take the address of a component.
            _ if !self.is_glsl() && matches!(object.ty, Ty::Vector(_, 2 | 4)) => {
                let cast = self.spell(&Ty::pointer(ty.clone(), region.clone()))?;
                let first = format!("({cast}){}", self.address(object.clone())?.at(PREFIX));
                Some(sum(&Value::new(first, PREFIX, INT), "+", &position))
            }
            (Some(Root::Variable(_, root)), Some(index)) if *root == object.ty => {
                region.root = Some(Root::Variable(text.clone(), ty.clone()));
                Some(index)
            }
            (Some(Root::Buffer(_)), Some(index)) if whole % size == 0 && offset % size == 0 => {
                Some(sum(&scaled(&index, "*", whole / size), "+", &position))
            }
            _ => None,
        };
        Ok(Some(placed(text, POSTFIX, ty, region, address)))
    }

    /// A pointer as one of the type `wanted`, whose region may be open.
    pub fn repoint(&mut self, value: Value, wanted: &Pointer) -> Result<Value> {
        if value.ty == Ty::Null || value.known == Some(0) {
            let text = if self.is_glsl() {
                self.helper("null", NULL)
            } else {
                "0".to_owned()
            };
            return Ok(Value::atom(text, Ty::Pointer(Box::new(wanted.clone()))));
        }
        let Some(given) = value.ty.as_pointer() else {
            return self.refuse(format!(
                "a pointer that is made from `{}`",
                value.ty.label()
            ));
        };
        let (from, to) = (&given.region, &wanted.region);
        let is_open = to.space == Space::Open;
        if !is_open && (from.space != to.space || from.root != to.root) {
            let kinds = self.pick("kinds of memory", "arrays");
            return self.refuse(format!("a pointer that may point into two {kinds}"));
        }
        let region = Region {
            is_const: to.is_const,
            is_volatile: to.is_volatile,
            ..from.clone()
        };
        let is_same = given.to == wanted.to;
        let drops = (from.is_const && !to.is_const) || (from.is_volatile && !to.is_volatile);
        let ty = Ty::pointer(wanted.to.clone(), region);
        if is_same && (self.is_glsl() || !drops) {
            let pointee = value.pointee.filter(|_| !to.is_volatile);
            return Ok(Value {
                ty,
                place: None,
                pointee,
                ..value
            });
        }
        if !self.is_glsl() {
            let text = format!("({}){}", self.spell(&ty)?, value.at(PREFIX));
            return Ok(Value::new(text, PREFIX, ty));
        }
        let (old, new) = (given.to.size(), wanted.to.size().max(1));
        let is_part = given.to.innermost() == wanted.to.innermost()
            || [&given.to, &wanted.to].contains(&&VOID);
        let index = match self.root(given)? {
            Root::Variable(..) if !is_part => {
                return self.refuse("a variable that is read as another type");
            }
            _ if old % new == 0 || value.text == "0" => scaled(&value, "*", old / new),
            // An aligned address is a whole number of such elements.
            _ if new % old.max(1) == 0 && wanted.to.align() == new => {
                scaled(&value, "/", new / old.max(1))
            }
            _ => {
                return self.refuse(format!(
                    "a cast from `{}` to `{}`",
                    value.ty.label(),
                    ty.label()
                ));
            }
        };
        Ok(Value { ty, ..index })
    }

    /// Whether a pointer is not null.
    pub fn is_set(&mut self, value: &Value, pointer: &Pointer) -> Result<Value> {
        if !self.is_glsl() {
            return Ok(Value::new(format!("{} != 0", value.at(9)), 8, BOOL));
        }
        let mut tests = Vec::new();
        if let Root::Buffer(buffer) = self.root(pointer)? {
            tests.push(format!("args.{} == 0u", self.null_flag(*buffer)));
        }
        if value.text != "0" || tests.is_empty() {
            tests.push(format!("{} != {}", value.at(9), self.helper("null", NULL)));
        }
        Ok(Value::new(tests.join(" && "), 4, BOOL))
    }
}
