//! The operators on numbers and pointers, by C++'s rules.

use super::printer::{ASSIGNMENT, POSTFIX, PREFIX, Printer, Result, Value};
use super::types::{BOOL, INT, Region, Space, Ty, common, wrapped};
use crate::sema::apply;
use crate::syntax::ast::Scalar;

fn level(operator: &str) -> u8 {
    match operator {
        "," => 1,
        "||" => 3,
        "&&" => 4,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "==" | "!=" => 8,
        "<" | ">" | "<=" | ">=" => 9,
        "<<" | ">>" => 10,
        "+" | "-" => 11,
        _ => 12,
    }
}

fn joined(left: &Value, operator: &str, right: &Value, ty: Ty) -> Value {
    let level = level(operator);
    let space = if operator == "," { "" } else { " " };
    let text = format!(
        "{}{space}{operator} {}",
        left.at(level),
        right.at(level + 1)
    );
    Value::new(text, level, ty)
}

impl Printer<'_, '_> {
    fn arithmetic(&self, value: &Value, operator: &str) -> Result<Scalar> {
        let number = value.ty.number();
        number.ok_or_else(|| self.refusal(format!("`{operator}` on `{}`", value.ty.label())))
    }

    pub fn unary(&mut self, operator: &str, value: Value, is_postfix: bool) -> Result<Value> {
        let value = match operator {
            "&" => return self.address(value),
            "*" => return self.dereference(value),
            "++" | "--" if matches!(value.ty, Ty::Narrow(_) | Ty::Record(_) | Ty::Vector(..)) => {
                return self.refuse(format!("this `{operator}`"));
            }
            "++" | "--" => {
                self.ensure_assignable(&value)?;
                self.effects += 1;
                return Ok(match is_postfix {
                    true => Value::atom(format!("{}{operator}", value.at(POSTFIX)), value.ty),
                    false => {
                        Value::new(format!("{operator}{}", value.at(PREFIX)), PREFIX, value.ty)
                    }
                });
            }
            "!" => self.condition(value)?,
            _ if let Ty::Narrow(narrow) = value.ty => {
                let wide = self.widened(value)?;
                let result = self.unary(operator, wide, false)?;
                return self.narrowed(result, narrow);
            }
            _ => {
                let promoted = common(self.arithmetic(&value, operator)?, Scalar::INT);
                self.convert(value, &Ty::Scalar(promoted))?
            }
        };
        let known = value.known.zip(value.ty.number()).and_then(|(it, scalar)| {
            let result = match operator {
                "-" => it.checked_neg()?,
                "~" => !it,
                "!" => (it == 0).into(),
                _ => it,
            };
            wrapped(result, scalar)
        });
        let inner = value.at(if value.text.starts_with(['-', '+']) {
            POSTFIX
        } else {
            PREFIX
        });
        Ok(Value::new(format!("{operator}{inner}"), PREFIX, value.ty).knowing(known))
    }

    pub fn binary(&mut self, left: Value, operator: &str, right: Value) -> Result<Value> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        if operator != ","
            && [&left, &right]
                .iter()
                .any(|it| matches!(it.ty, Ty::Narrow(_)))
        {
            let own = Some(left.ty.clone()).filter(|it| *it == right.ty && level(operator) > 9);
            let (left, right) = (self.widened(left)?, self.widened(right)?);
            let result = self.binary(left, operator, right)?;
            return match own {
                Some(ty) => self.cast(result, &ty),
                None => Ok(result),
            };
        }
        let is_pointer = |it: &Value| matches!(it.ty, Ty::Pointer(_) | Ty::Null);
        let (left, right, ty) = match operator {
            "," => return Ok(joined(&left, ",", &right, right.ty.clone())),
            "&&" | "||" => (self.condition(left)?, self.condition(right)?, Scalar::Bool),
            _ if is_pointer(&left) || is_pointer(&right) => {
                return self.on_pointers(left, operator, right);
            }
            _ => {
                let (one, other) = (
                    self.arithmetic(&left, operator)?,
                    self.arithmetic(&right, operator)?,
                );
                let types = match operator {
                    "<<" | ">>" => [common(one, Scalar::INT), common(other, Scalar::INT)],
                    _ => [common(one, other); 2],
                };
                self.scalar(types[0]);
                let left = self.convert(left, &Ty::Scalar(types[0]))?;
                let right = self.convert(right, &Ty::Scalar(types[1]))?;
                (
                    left,
                    right,
                    if matches!(level(operator), 8 | 9) {
                        Scalar::Bool
                    } else {
                        types[0]
                    },
                )
            }
        };
        let known = left.known.zip(right.known);
        let known = known.and_then(|(left, right)| wrapped(apply(operator, left, right)?, ty));
        let is_signed = matches!(
            ty,
            Scalar::Integer {
                unsigned: false,
                ..
            }
        );
        let value = match known {
            Some(known) if operator == "%" => self.number(known, ty),
            // GLSL leaves `%` of a negative number undefined.
            _ if operator == "%" && is_signed && self.is_glsl() => {
                let name = self.scalar(ty);
                let text = format!("{name} $({name} a, {name} b) {{ return a - a / b * b; }}\n");
                let rem = self.helper("rem", &text);
                let (left, right) = (left.at(ASSIGNMENT), right.at(ASSIGNMENT));
                Value::atom(format!("{rem}({left}, {right})"), Ty::Scalar(ty))
            }
            _ => joined(&left, operator, &right, Ty::Scalar(ty)),
        };
        Ok(value.knowing(known))
    }

    fn on_pointers(&mut self, left: Value, operator: &str, right: Value) -> Result<Value> {
        let is_null = |it: &Value| it.ty == Ty::Null || it.known == Some(0);
        match (&left.ty, operator, &right.ty) {
            (Ty::Pointer(_), "+" | "-", count) if count.is_integer() => {
                self.advance(&left, operator, right)
            }
            (count, "+", Ty::Pointer(_)) if count.is_integer() => self.advance(&right, "+", left),
            (_, "==" | "!=", Ty::Pointer(_)) if is_null(&left) => {
                self.on_pointers(right, operator, left)
            }
            (Ty::Pointer(pointer), "==" | "!=", _) if is_null(&right) => {
                let is_set = self.is_set(&left, pointer)?;
                if operator == "!=" {
                    Ok(is_set)
                } else {
                    self.unary("!", is_set, false)
                }
            }
            (Ty::Pointer(pointer), _, Ty::Pointer(_)) => {
                if self.is_glsl() {
                    self.root(pointer)?;
                }
                let right = self.repoint(right, pointer)?;
                let distance = self.pick(Ty::Scalar(Scalar::integer(64, false)), INT);
                let result = joined(
                    &left,
                    operator,
                    &right,
                    if operator == "-" { distance } else { BOOL },
                );
                match operator {
                    "-" => self.convert(result, &Ty::Scalar(Scalar::integer(64, false))),
                    _ => Ok(result),
                }
            }
            _ => self.refuse(format!("this `{operator}` on a pointer")),
        }
    }

    fn ensure_assignable(&self, target: &Value) -> Result<()> {
        match &target.place {
            Some(place) if place.region.space != Space::Constant => Ok(()),
            _ => self.refuse("an assignment to this"),
        }
    }

    /// `is_pure` says that the target may be evaluated twice.
    pub fn assign(
        &mut self,
        target: Value,
        symbol: &str,
        value: Value,
        is_pure: bool,
    ) -> Result<Value> {
        self.ensure_assignable(&target)?;
        self.effects += 1;
        let operator = &symbol[..symbol.len() - 1];
        let value = if target.ty.number().is_some() {
            self.widened(value)?
        } else {
            value
        };
        let (symbol, value) = match target.ty.number() {
            _ if operator.is_empty() => (symbol, self.convert(value, &target.ty)?),
            None if matches!(target.ty, Ty::Narrow(_)) && is_pure => {
                let value = self.cast(value, &target.ty)?;
                ("=", self.binary(target.clone(), operator, value)?)
            }
            None if target.ty.as_pointer().is_some() => (symbol, self.convert(value, &INT)?),
            _ => {
                let (own, other) = (
                    self.arithmetic(&target, symbol)?,
                    self.arithmetic(&value, symbol)?,
                );
                let is_shift = matches!(operator, "<<" | ">>");
                let worked = common(own, if is_shift { own } else { other });
                let is_wide = matches!(own, Scalar::Integer { bits: 32.., .. });
                // The low bits of these do not depend on the type in which they are worked out.
                let is_modular = is_wide && value.ty.is_integer() && "+-*&|^".contains(operator);
                match self.is_glsl() {
                    false if target.ty != Ty::Flag => {
                        self.scalar(worked);
                        (symbol, value)
                    }
                    true if (worked == own || is_modular) && operator != "%" => {
                        let ty = if is_shift { INT } else { target.ty.clone() };
                        (symbol, self.convert(value, &ty)?)
                    }
                    _ if !is_pure => {
                        return self
                            .refuse(format!("this `{symbol}` with a side effect on its left"));
                    }
                    _ => {
                        let result = self.binary(target.clone(), operator, value)?;
                        ("=", self.convert(result, &target.ty)?)
                    }
                }
            }
        };
        let text = format!("{} {symbol} {}", target.at(PREFIX), value.at(ASSIGNMENT));
        Ok(Value::new(text, ASSIGNMENT, target.ty))
    }

    pub fn choose(&mut self, test: &Value, yes: Value, no: Value) -> Result<Value> {
        let (yes, no) = (self.operand(yes)?, self.operand(no)?);
        let ty = match (yes.ty.number(), no.ty.number(), &yes.ty, &no.ty) {
            (Some(one), Some(other), ..) if one != other => Ty::Scalar(common(one, other)),
            (.., Ty::Pointer(pointer), _) | (.., Ty::Pointer(pointer)) => {
                if self.is_glsl() {
                    self.root(pointer)?;
                }
                let is_const = [&yes, &no]
                    .iter()
                    .any(|it| it.ty.as_pointer().is_some_and(|it| it.region.is_const));
                Ty::pointer(
                    pointer.to.clone(),
                    Region {
                        is_const,
                        ..pointer.region.clone()
                    },
                )
            }
            (_, Some(_), Ty::Narrow(_), _) => no.ty.clone(),
            _ => yes.ty.clone(),
        };
        let (yes, no) = (self.convert(yes, &ty)?, self.convert(no, &ty)?);
        let text = format!("{} ? {} : {}", test.at(3), yes.at(3), no.at(3));
        Ok(Value::new(text, ASSIGNMENT, ty))
    }
}
