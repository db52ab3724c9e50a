//! Tells from where an expression stands whether it is meant as a device.

use tree_sitter::Node;

use super::script::{Script, ancestors, call_of, children};

/// Whether an `assert` demands the expression, or something of which it is a condition.
pub fn is_asserted(node: Node) -> bool {
    let mut around = ancestors(node)
        .skip_while(|it| matches!(it.kind(), "boolean_operator" | "parenthesized_expression"));
    around
        .next()
        .is_some_and(|it| it.kind() == "assert_statement")
}

/// Whether an expression stands where a device is meant.
pub fn is_device(script: &Script, mut node: Node) -> bool {
    let names_one = |text: &str| {
        let text = text.to_ascii_lowercase();
        text.contains("device") || text == "dev" || text.ends_with(".dev") || text == "map_location"
    };
    while let Some(parent) = node.parent() {
        match parent.kind() {
            "conditional_expression"
            | "parenthesized_expression"
            | "list"
            | "tuple"
            | "set"
            | "boolean_operator" => node = parent,
            "binary_operator" if script.field(parent, "operator") != "/" => node = parent,
            "attribute" if script.field(parent, "attribute") == "format" => {
                node = call_of(parent).unwrap_or(parent)
            }
            "assignment" | "for_statement" | "for_in_clause" => {
                return names_one(&script.field(parent, "left"));
            }
            "default_parameter" | "typed_default_parameter" => {
                return names_one(&script.field(parent, "name"));
            }
            "keyword_argument" if script.field(parent, "name") == "default" => node = parent,
            "keyword_argument" => return names_one(&script.field(parent, "name")),
            "pair" => return names_one(&script.field(parent, "key")),
            "comparison_operator" => {
                let is_other = |it: Node| {
                    it != node
                        && (names_one(&script.source(it)) || script.source(it).ends_with(".type"))
                };
                return children(parent).into_iter().any(is_other);
            }
            "argument_list" => {
                let (all, call) = (children(parent), parent.parent().unwrap_or(parent));
                let callee = script.callee(call);
                return match &*callee {
                    "to" | "autocast" | "GradScaler" | "Generator" | "register_kernel" => true,
                    "parametrize" | "add_argument" => {
                        all[0] != node && names_one(&script.source(all[0]))
                    }
                    _ if names_one(&script.field(call, "function")) => true,
                    _ => parameter(script, call, all.iter().position(|it| *it == node))
                        .is_some_and(|it| names_one(&it)),
                };
            }
            _ => return false,
        }
    }
    false
}

/// The name of a parameter of the function that a call calls, if the file defines that.
fn parameter(script: &Script, call: Node, position: Option<usize>) -> Option<String> {
    let callee = script.callee(call);
    let mut functions = script.of_kind("function_definition");
    let function = functions.find(|it| script.field(*it, "name") == callee)?;
    let names = script.parameters(function.child_by_field_name("parameters")?);
    let mut given = names.into_iter().filter(|it| it != "self" && it != "cls");
    given.nth(position?).map(Into::into)
}
