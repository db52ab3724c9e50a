//! `cuport explain`

use std::io;
use std::path::Path;

use anyhow::{Result, bail};

use super::options::RuleOptions;
use super::{Status, print};
use crate::diagnostic::Code;
use crate::rules::Rules;
use crate::source::config::Config;

/// Explain a diagnostic code, or say what a CUDA name becomes
#[derive(clap::Args)]
pub struct Args {
    /// A code such as `no-equivalent`, a name such as `cudaMemcpy`, or a header
    name: String,

    #[command(flatten)]
    rules: RuleOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let name = args.name.trim_end_matches("()").trim_start_matches("::");
    let name = (name.strip_prefix('<'))
        .and_then(|name| name.strip_suffix('>'))
        .filter(|header| !header.starts_with('<'))
        .unwrap_or(name);
    let text = match Code::from_name(name) {
        Some(code) => code.article(),
        None => {
            let rules = args.rules.load(&Config::find(Path::new("."))?)?;
            let hint = || nearest(name, &rules).map(|near| format!("Did you mean `{near}`?"));
            match rules.explain(name) {
                Some(text) if is_unknown(name, &rules) => {
                    text + &hint().map_or(String::new(), |hint| format!("\n{hint}\n"))
                }
                Some(text) => text,
                None => bail!(
                    "`{name}` is neither a diagnostic code nor a name that a rule knows. {}",
                    hint().unwrap_or_else(|| "Give a name with its namespace.".to_owned())
                ),
            }
        }
    };
    print(io::stdout(), |out| out.write_all(text.as_bytes()))?;
    Ok(Status::Done)
}

fn is_unknown(name: &str, rules: &Rules) -> bool {
    rules
        .describe(name)
        .and_then(|description| description.code)
        == Some(Code::UnknownName)
}

/// The code or rule that `name` most likely stands for: misspelt, or without its namespace.
fn nearest<'a>(name: &str, rules: &'a Rules) -> Option<&'a str> {
    let keys = (rules.names.keys())
        .chain(rules.macros.keys())
        .chain(rules.headers.keys());
    let known = (keys.map(String::as_str)).chain(Code::ALL.iter().map(|code| code.name()));
    let last = |name: &str| name.rsplit("::").next().unwrap_or(name).to_lowercase();
    let wanted = last(name);
    let distances = known.map(|key| (strsim::osa_distance(&wanted, &last(key)), key));
    let (distance, key) = distances.min()?;
    (distance <= wanted.len() / 4).then_some(key)
}
