//! The format of a rule file. Built-in and users' rules share it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer};

use crate::diagnostic::Code;

/// One family of mappings.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleFile {
    /// The version of this format: 1, which is also the default.
    pub version: Option<u32>,
    /// The family's title in the manual.
    pub family: String,
    /// The headers that a replacement needs, for rules that name none.
    pub include: Vec<String>,
    /// The header that declares the names for C, if they have one of their own. C++ sources
    /// include `X_definitions.hpp` for an `X.h`.
    pub c_include: Option<String>,
    /// A name without `c` has in C its `to`, with `_` for each `::`.
    pub c_names: bool,
    /// Each name that starts with a small letter and has no `_` has its rule with this after it too.
    pub suffix: Option<String>,
    /// The names exist only in files that nvcc compiles as CUDA, and need no include there.
    pub builtin: bool,
    /// Functions, types and constants, by their qualified name.
    pub names: BTreeMap<String, Short<Rule>>,
    /// Many names with one rule each. An entry in `names` comes before them.
    pub lists: Vec<List>,
    /// Namespaces. Any other name in one of them is an error, unless it is `open`.
    pub namespaces: BTreeMap<String, Short<Namespace>>,
    /// Included files. A key that ends in `*` takes every path that starts that way.
    pub headers: BTreeMap<String, Short<Header>>,
    /// Macros of the toolkit that programs test in `#if`.
    pub macros: BTreeMap<String, Macro>,
    /// What to report for an undeclared name that starts this way and has no rule. After a prefix
    /// that ends in a small letter, the name must go on with a capital or a digit.
    pub prefixes: BTreeMap<String, Report>,
    /// What the build must add when a header is used.
    pub libraries: BTreeMap<String, Library>,
}

/// What a name becomes. A string stands for `{ to = "..." }`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// The new name. Without it the name stays; an empty one removes it.
    pub to: Option<String>,
    /// The new name where a function is not called, if `to` is overloaded or takes other parameters.
    /// An empty one makes that an error.
    pub value: Option<String>,
    /// The new name in C, and in headers that C files include.
    pub c: Option<String>,
    /// The headers that the replacement needs, in place of the file's.
    pub include: Option<Vec<String>>,
    /// Forms for a whole call, tried in order before `to`.
    pub forms: Vec<Form>,
    /// A diagnostic for each use.
    pub code: Option<Code>,
    /// A call with one of these names among its arguments is a `no-equivalent` error.
    pub refuses: Vec<String>,
    /// What the user should know or do.
    pub help: Option<String>,
    pub traits: Vec<Trait>,
}

/// Names that follow one pattern.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// The name, with a `*` for each word. Without it the words are whole names.
    pub name: Option<String>,
    /// Their rule, whose `to` may have a `*` for the word, and whose forms a `::*`. Without it they stay as they are.
    pub rule: Option<Short<Rule>>,
    /// Separated by white space.
    pub words: String,
}

impl List {
    pub fn rules(&self) -> impl Iterator<Item = (String, Rule)> {
        self.words.split_whitespace().map(|word| {
            let mut rule = self.rule.clone().map_or_else(Rule::default, |rule| rule.0);
            rule.to = rule.to.map(|to| to.replace('*', word));
            for form in &mut rule.forms {
                form.to = form.to.replace("::*", &format!("::{word}"));
            }
            (self.name.as_deref().unwrap_or("*").replace('*', word), rule)
        })
    }
}

/// What the analysis needs to know about a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    /// The rule holds only where the name is called.
    Called,
    /// The rule holds only in device code.
    DeviceCode,
    /// An everyday word, which is no sign that a file uses CUDA.
    Common,
    /// A file brings the new name in by one `using` line, where that can clash with nothing.
    Imported,
    /// A call waits for every thread of the block.
    Barrier,
    /// A call waits for every thread of the group in its first argument.
    GroupBarrier,
    /// Each method of this class template waits for every thread of the block.
    Collective,
    /// The type, or the function's result, is the whole block or grid as a group.
    Block,
    /// The result differs between the threads of a block.
    PerThread,
    /// The type, or the function's result, is a group of some of a block's threads.
    Group,
    /// The result is the same for the lanes of a warp.
    Vote,
    /// The function, or each method of the class, is an atomic operation.
    Atomic,
    /// It reads the status that earlier calls left.
    LastError,
    /// It takes a device variable itself, not its value.
    TakesSymbol,
    /// Its first argument is the address of a pointer of any type, and needs no cast to `void**`.
    Allocates,
    /// After `case`, it needs only the headers of its rule file.
    PlainAsLabel,
}

/// A replacement for a whole call.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Form {
    /// The number of arguments that the call must have.
    pub args: usize,
    /// `$1` is the first argument, `${1}` the same in parentheses unless it is a single operand,
    /// `$T` the template arguments and `$item` the work-item. The form is passed over if it would
    /// drop or repeat an argument that has side effects, or lose an `#if`. In a call such as
    /// `f(&p, n * sizeof(T))`, where `p` is declared as `T*`, `$pointer` is `p`, `$element` is `T`
    /// and `$count` is `n`. `$*1` is the object that the first argument points to, and `$P1` its type.
    pub to: String,
    /// By argument number, the spellings that the argument must have one of.
    pub when: BTreeMap<String, Vec<String>>,
    /// The type that each argument must be known to have: `bool`, `int`, `unsigned`, `long long`,
    /// `unsigned long long`, `float`, `double` or `half`, or one of them with `*`. All that say
    /// `floating` must be `float`, or all `double`, and `_` takes any.
    pub types: Vec<String>,
    /// Only in a function that never runs on the host.
    pub device: bool,
    /// Only for a whole statement in the body of a function that returns nothing.
    pub may_return: bool,
    /// Only for a call whose status nothing looks at.
    pub unchecked: bool,
    /// The headers that this form needs, in place of the rule's.
    pub include: Option<Vec<String>>,
}

impl Form {
    /// Whether it only improves on a call that may as well stay as it is.
    pub fn is_optional(&self) -> bool {
        !self.types.is_empty() || self.device || self.may_return
    }
}

/// What a namespace becomes. A string stands for `{ to = "..." }`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Namespace {
    /// Without it the namespace stays, and each use gets `code`.
    pub to: Option<String>,
    /// Names without a rule keep their spelling in the new namespace.
    pub open: bool,
    pub include: Option<Vec<String>>,
    /// The diagnostic for a name that has no rule.
    pub code: Option<Code>,
    pub help: Option<String>,
}

/// What an `#include` becomes. A list stands for `{ to = [...] }`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Header {
    /// Headers to include in its place; a `*` is what the key's `*` matched. Without it the line
    /// stays. The headers that names need are added in any case.
    pub to: Option<Vec<String>>,
    /// The headers of the C library that it includes, on which C files may rely.
    pub c: Vec<String>,
    pub code: Option<Code>,
    pub help: Option<String>,
}

/// A macro of the toolkit.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Macro {
    /// The new name. Without it the name stays, and is never defined.
    pub to: Option<String>,
    /// The new name where only its being defined is tested.
    pub defined: Option<String>,
    /// The new name in files that the host compiler compiles too. The former CUDA sources define it.
    pub mixed: Option<String>,
    /// Its value under a current nvcc. Without it nvcc does not define the macro.
    pub value: Option<i64>,
    /// It takes a major, a minor and a patch number, and makes one number of them, two digits each.
    pub version: bool,
    /// It is defined only in device passes.
    pub device: bool,
    /// It is defined only after one of these headers, which may end in `*`, is included.
    pub guard: Vec<String>,
    /// It is defined in every file that nvcc compiles as CUDA, whatever `guard` says.
    pub nvcc: bool,
    /// The headers that define the new name, where the guard's replacement does not.
    pub include: Vec<String>,
}

/// A diagnostic that a rule asks for.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    pub code: Code,
    pub help: String,
}

/// A library that migrated code compiles or links against.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    /// Its name in reports.
    pub title: String,
    /// The header whose use, direct or not, calls for it.
    pub header: String,
    /// Flags for compiling.
    pub compile: Vec<String>,
    /// Flags for linking.
    pub link: Vec<String>,
    /// With these flags the program runs on CPUs and Intel GPUs only.
    pub intel_only: bool,
}

/// A table, or the value of its `to` key alone.
#[derive(Clone, Debug)]
pub struct Short<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Short<T> {
    // An untagged enum would do, but would lose the position and the key of a mistake.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(std::marker::PhantomData<T>);

        fn with_to<'de, T: Deserialize<'de>, E: de::Error>(to: toml::Value) -> Result<T, E> {
            let table = toml::Table::from_iter([("to".to_owned(), to)]);
            T::deserialize(table).map_err(|error| E::custom(error.message()))
        }

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = T;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a replacement, or a table")
            }

            fn visit_str<E: de::Error>(self, to: &str) -> Result<T, E> {
                with_to(to.into())
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, to: A) -> Result<T, A::Error> {
                with_to(toml::Value::deserialize(SeqAccessDeserializer::new(to))?)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table))
            }
        }

        deserializer
            .deserialize_any(Visitor(std::marker::PhantomData))
            .map(Short)
    }
}

impl<T: JsonSchema> JsonSchema for Short<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("{}OrReplacement", T::schema_name()).into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let to = T::json_schema(generator).pointer("/properties/to").cloned();
        schemars::json_schema!({ "anyOf": [generator.subschema_for::<T>(), to] })
    }
}
