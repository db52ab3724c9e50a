//! Reads the text of inline PTX. Any text gives statements; what is not understood stays as text.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    Open,
    Close,
    /// `.reg`, with its type and names. A name may stand for a run of them, as in `t<4>`.
    Registers(String, Vec<String>),
    Instruction(Instruction),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The predicate after `@`.
    pub guard: Option<Argument>,
    /// The opcode with its modifiers, or a label, or a directive.
    pub name: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// `%0`.
    Operand(usize),
    /// A register, declared or special, with one `%` at most.
    Name(String),
    /// A number as C++ spells it.
    Integer(String),
    Decimal(String),
    /// A float given by its bits, as in `0f3F800000`.
    FloatBits(u64, u32),
    Not(Box<Argument>),
    /// `%1.b2`: the width of the part, and its index.
    Part(Box<Argument>, u32, u32),
    /// `[base + offset]`.
    Address(Box<Argument>, Option<Box<Argument>>),
    /// `{a, b}`.
    Vector(Vec<Argument>),
    /// `d|p`.
    Both(Box<Argument>, Box<Argument>),
    Unknown,
}

impl Argument {
    /// Calls `visit` with the number of each operand that this mentions.
    pub fn each_operand(&self, visit: &mut impl FnMut(usize)) {
        match &self.form {
            Form::Operand(number) => visit(*number),
            Form::Not(inner) | Form::Part(inner, ..) | Form::Address(inner, None) => {
                inner.each_operand(visit);
            }
            Form::Address(first, Some(second)) | Form::Both(first, second) => {
                first.each_operand(visit);
                second.each_operand(visit);
            }
            Form::Vector(elements) => elements.iter().for_each(|e| e.each_operand(visit)),
            _ => {}
        }
    }
}

macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new($pattern).expect("a valid pattern"));
        &*PATTERN
    }};
}

pub fn statements(text: &str) -> Vec<Statement> {
    let text = pattern!(r"//[^\n]*|(?s)/\*.*?\*/").replace_all(text, " ");
    let mut statements = Vec::new();
    for mut rest in text.split(';').map(str::trim) {
        while let Some(after) = rest.strip_prefix(['{', '}']) {
            statements.push(match rest.starts_with('{') {
                true => Statement::Open,
                false => Statement::Close,
            });
            rest = after.trim_start();
        }
        if !rest.is_empty() {
            statements.push(statement(rest));
        }
    }
    statements
}

fn statement(text: &str) -> Statement {
    if let Some(found) = pattern!(r"(?s)^\.reg\s*\.(\w+)\s+([^.]+)$").captures(text) {
        let names = found[2].split(',').map(|name| register_name(name.trim()));
        return Statement::Registers(found[1].to_owned(), names.collect());
    }
    let parts = pattern!(r"(?s)^(?:@\s*(!?\s*[%\w$]+)\s+)?([\w$.:]+|\S*)(.*)$").captures(text);
    let part = |index| Some(parts.as_ref()?.get(index)?.as_str());
    Statement::Instruction(Instruction {
        guard: part(1).map(argument),
        name: part(2).unwrap_or(text).to_owned(),
        arguments: list(part(3).unwrap_or_default()).map(argument).collect(),
    })
}

fn register_name(text: &str) -> String {
    text.replacen("%%", "%", 1)
}

/// Splits at the commas outside brackets.
fn list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_isize;
    let ends = move |letter: char| {
        depth += isize::from("{[(".contains(letter)) - isize::from("}])".contains(letter));
        letter == ',' && depth == 0
    };
    text.trim().split_terminator(ends)
}

fn spelled(text: &str, form: impl FnOnce(&str) -> Option<Form>) -> Argument {
    let text = text.trim();
    Argument {
        text: text.to_owned(),
        form: form(text).unwrap_or(Form::Unknown),
    }
}

fn argument(text: &str) -> Argument {
    let boxed = |text| Box::new(simple(text));
    let text = text.trim();
    let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let form = if let Some(elements) = inside('{', '}') {
        Form::Vector(list(elements).map(simple).collect())
    } else if let Some(address) = inside('[', ']') {
        match (address.split_once('+'), address.find('-')) {
            (Some((base, offset)), _) => Form::Address(boxed(base), Some(boxed(offset))),
            (_, Some(at)) => Form::Address(boxed(&address[..at]), Some(boxed(&address[at..]))),
            _ => Form::Address(boxed(address), None),
        }
    } else if let Some((first, second)) = text.split_once('|') {
        Form::Both(boxed(first), boxed(second))
    } else if let Some(predicate) = text.strip_prefix('!') {
        Form::Not(boxed(predicate))
    } else if let Some(found) = pattern!(r"^([%\w$]+)\.(b[0-3]|h[01])$").captures(text) {
        let selector = found[2].as_bytes();
        let width = if selector[0] == b'b' { 8 } else { 16 };
        let index = u32::from(selector[1] - b'0');
        Form::Part(Box::new(simple(&found[1])), width, index)
    } else {
        return simple(text);
    };
    spelled(text, |_| Some(form))
}

/// An argument without parts.
fn simple(text: &str) -> Argument {
    spelled(text, |text| {
        if pattern!(r"^%[0-9]+$").is_match(text) {
            text[1..].parse().ok().map(Form::Operand)
        } else if pattern!(r"^0([fF][[:xdigit:]]{8}|[dD][[:xdigit:]]{16})$").is_match(text) {
            let bits = u64::from_str_radix(&text[2..], 16).ok()?;
            Some(Form::FloatBits(
                bits,
                if text.len() == 10 { 32 } else { 64 },
            ))
        } else if pattern!(r"^[-~]?\s*(0[xX][[:xdigit:]]+|0[bB][01]+|[0-9]+)U?$").is_match(text) {
            // PTX negates in 64 bits, where C++ would take 0x80000000 for an unsigned int.
            let wide = text.starts_with(['-', '~']) && text.len() > 8;
            let digits = text.trim_end_matches('U').replace(' ', "");
            Some(Form::Integer(digits + if wide { "ll" } else { "" }))
        } else if pattern!(r"^-?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+)([eE][-+]?[0-9]+)?$").is_match(text)
        {
            Some(Form::Decimal(text.to_owned()))
        } else {
            let name = pattern!(r"^%{0,2}[A-Za-z_$][A-Za-z0-9_$]*(\.[xyz])?$");
            name.is_match(text).then(|| Form::Name(register_name(text)))
        }
    })
}
