//! Judges each `#if` branch true, false or unknown for a build with nvcc.

use std::ops::Range;

use crate::syntax::Syntax;

/// One of the compilations that a file goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Device,
    /// The host side of a CUDA source.
    Host,
    Cpp,
    C,
}

/// What is known of a macro in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Unknown,
    Undefined,
    /// Undefined, and it selects another vendor's code.
    Foreign,
    Defined(Option<i64>),
    /// Defined, and it makes one number of a version's parts.
    Version,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Truth {
    /// Some pass may take the branch.
    pub live: bool,
    /// Every pass takes it.
    pub certain: bool,
    pub on_device: bool,
    /// A pass other than the device's may take it.
    pub on_host: bool,
    pub in_c: bool,
    /// It is another vendor's code.
    pub foreign: bool,
}

/// The truth of each of a file's branches.
pub fn judge(
    syntax: &Syntax,
    passes: &[Pass],
    lookup: &dyn Fn(usize, Pass) -> Known,
) -> Vec<Truth> {
    let count = syntax.branches.len();
    let mut truths = vec![
        Truth {
            certain: true,
            ..Truth::default()
        };
        count
    ];
    let mut names_vendor = vec![false; count];
    let mut holds_vendor_header = vec![false; count];
    for include in syntax
        .includes
        .iter()
        .filter(|include| include.path.starts_with("hip/"))
    {
        holds_vendor_header[syntax.branch_of(include.token)] = true;
    }
    for &pass in passes {
        let mut taken: Vec<Option<bool>> = vec![Some(true); count];
        // Whether the branch's own condition, or an earlier one of its chain, holds.
        let mut settled: Vec<Option<bool>> = vec![Some(false); count];
        for (index, branch) in syntax.branches.iter().enumerate().skip(1) {
            let tokens = syntax.directives[branch.directive].tokens.clone();
            let mut reader = Reader {
                syntax,
                at: tokens.start + 2,
                lookup: &|at| lookup(at, pass),
                foreign: false,
            };
            let own = match branch.is_guard {
                true => Some(true),
                false if holds_vendor_header[index] => Some(false),
                false => reader.directive(tokens),
            };
            let earlier = branch
                .previous
                .map_or(Some(false), |previous| settled[previous]);
            settled[index] = not(and(not(earlier), not(own)));
            taken[index] = and(taken[branch.parent], and(not(earlier), own));
            names_vendor[index] |= reader.foreign
                || holds_vendor_header[index]
                || branch
                    .previous
                    .is_some_and(|previous| names_vendor[previous] && own == Some(true));
        }
        for (truth, taken) in truths.iter_mut().zip(taken) {
            let may = taken != Some(false);
            truth.live |= may;
            truth.certain &= taken == Some(true);
            truth.on_device |= may && pass == Pass::Device;
            truth.on_host |= may && pass != Pass::Device;
            truth.in_c |= may && pass == Pass::C;
        }
    }
    for (index, branch) in syntax.branches.iter().enumerate().skip(1) {
        truths[index].foreign =
            truths[branch.parent].foreign || (names_vendor[index] && !truths[index].live);
    }
    truths
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|value| !value)
}

fn and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => left.and(right),
    }
}

/// The value of an integer literal.
pub fn number(word: &str) -> Option<i64> {
    if let [b'\'', letter, b'\''] = word.as_bytes() {
        return Some((*letter).into());
    }
    let digits = word
        .trim_end_matches(['u', 'U', 'l', 'L'])
        .replace('\'', "");
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => i64::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

/// Evaluates a condition. `None` is a value that is not known.
struct Reader<'a> {
    syntax: &'a Syntax,
    at: usize,
    lookup: &'a dyn Fn(usize) -> Known,
    foreign: bool,
}

impl Reader<'_> {
    /// Longer conditions are unknown, which bounds the recursion.
    const MAX_TOKENS: usize = 500;

    fn directive(&mut self, tokens: Range<usize>) -> Option<bool> {
        match self.syntax.word(tokens.start + 1) {
            "else" => Some(true),
            "ifdef" | "elifdef" => self.defined(),
            "ifndef" | "elifndef" => not(self.defined()),
            _ if tokens.len() > Self::MAX_TOKENS => None,
            _ => self
                .binary(0)
                .filter(|_| self.at == tokens.end)
                .map(|value| value != 0),
        }
    }

    fn next(&mut self) -> &str {
        let word = self.syntax.word(self.at);
        self.at += usize::from(!word.is_empty());
        word
    }

    fn known(&mut self) -> Known {
        let known = (self.lookup)(self.at);
        self.foreign |= known == Known::Foreign;
        self.next();
        known
    }

    fn defined(&mut self) -> Option<bool> {
        match self.known() {
            Known::Unknown => None,
            known => Some(matches!(known, Known::Defined(_) | Known::Version)),
        }
    }

    fn binary(&mut self, floor: u8) -> Option<i64> {
        let mut left = self.operand();
        loop {
            let operator = self.syntax.word(self.at);
            let level = match operator {
                "||" => 1,
                "&&" => 2,
                "==" | "!=" => 3,
                "<" | "<=" | ">" | ">=" => 4,
                "+" | "-" => 5,
                "*" | "/" | "%" => 6,
                _ => return left,
            };
            if level <= floor {
                return left;
            }
            self.next();
            let right = self.binary(level);
            let truth = |value: Option<i64>| value.map(|value| value != 0);
            left = match (operator, left.zip(right)) {
                ("&&", _) => and(truth(left), truth(right)).map(i64::from),
                ("||", _) => not(and(not(truth(left)), not(truth(right)))).map(i64::from),
                (_, None) => None,
                (_, Some((a, b))) => crate::sema::constant::apply(operator, a, b),
            };
        }
    }

    fn operand(&mut self) -> Option<i64> {
        let syntax = self.syntax;
        if syntax.is_word(self.at) && !syntax.is(self.at, "defined") {
            let known = self.known();
            if syntax.is(self.at, "(") {
                let mut parts = (self.at + 1..syntax.skip(self.at)).step_by(2);
                self.at = syntax.skip(self.at);
                let add =
                    |sum: i64, at| sum.checked_mul(100)?.checked_add(number(syntax.word(at))?);
                let is_plain =
                    parts.len() == 3 && parts.clone().take(2).all(|at| syntax.is(at + 1, ","));
                return parts
                    .try_fold(0, add)
                    .filter(|_| is_plain && known == Known::Version);
            }
            return match known {
                Known::Unknown | Known::Version => None,
                Known::Undefined | Known::Foreign => Some(0),
                Known::Defined(value) => value,
            };
        }
        match self.next() {
            "defined" => {
                let bracket = usize::from(syntax.is(self.at, "("));
                self.at += bracket;
                let defined = self.defined();
                self.at += usize::from(bracket == 1 && syntax.is(self.at, ")"));
                defined.map(i64::from)
            }
            "(" => {
                let end = syntax.skip(self.at - 1);
                let value = self.binary(0).filter(|_| self.at + 1 == end);
                self.at = self.at.max(end);
                value
            }
            "!" => self.operand().map(|value| (value == 0).into()),
            "-" => self.operand().and_then(i64::checked_neg),
            word => number(word),
        }
    }
}
