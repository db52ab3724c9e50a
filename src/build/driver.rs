//! Writes the scripts in `cuport/bin`, which choose compilers and options while a build runs.

use std::collections::BTreeSet;

use serde::Serialize;

use super::nvcc::{self, Entry, Scope, TABLE};
use super::toolchain::Toolchain;
use crate::source::NewFile;

/// Takes nvcc's command line.
pub const NVCC: &str = "cuport/bin/nvcc";

/// The launcher for the host's compilers and linkers.
pub fn launcher(toolchain: Toolchain) -> String {
    format!("cuport/bin/with-{}", toolchain.rules.target.name())
}

/// The scripts, which link `libraries` when they are called without a compiler.
pub fn files(toolchain: Toolchain, libraries: &BTreeSet<String>) -> Vec<NewFile> {
    let target = toolchain.rules.target;
    let host_only = TABLE.host_only.iter().map(|start| format!("{start}*"));
    let options = TABLE.options.iter();
    let options: String = options
        .map(|(names, entry)| case(toolchain, names, entry))
        .collect();
    let values = [
        ("    # @options@\n", options),
        ("@target@", target.name().to_owned()),
        ("@PREFIX@", toolchain.prefix().to_owned()),
        ("@standard@", nvcc::standard(target).to_string()),
        ("@language@", toolchain.source_language().to_owned()),
        (
            "@libraries@",
            wrapped(TABLE.libraries.clone(), " ", "\\\n "),
        ),
        ("@used@", Vec::from_iter(libraries.clone()).join(" ")),
        ("@fast-math@", toolchain.fast_math().to_owned()),
        ("@fast-math-sets@", TABLE.fast_math.join(" ")),
        ("@host-only@", wrapped(host_only, " | ", " | \\\n      ")),
    ];
    let scripts = [
        (NVCC, include_str!("../../rules/build/nvcc.sh")),
        (
            &launcher(toolchain),
            include_str!("../../rules/build/with.sh"),
        ),
        (
            "cuport/bin/common.sh",
            include_str!("../../rules/build/common.sh"),
        ),
    ];
    let file = |(path, template): (&str, &str)| {
        let fill = |text: String, (mark, value): &(&str, String)| text.replace(mark, value);
        NewFile {
            path: path.into(),
            text: values.iter().fold(template.to_owned(), fill).into_bytes(),
        }
    };
    scripts.map(file).into()
}

/// The branch of the driver's `case` for one entry of the table.
fn case(toolchain: Toolchain, names: &str, entry: &Entry) -> String {
    let role = entry.error.as_ref().map(|_| "error".to_owned());
    let to = entry.to(toolchain.rules.target);
    let settings = [
        ("takes", entry.takes.map(name)),
        ("role", role.or(entry.role.map(name))),
        (
            "scope",
            (entry.scope != Scope::Compile).then(|| name(entry.scope)),
        ),
        (
            "to",
            (!to.is_empty() && !to.contains('{')).then(|| format!("'{to}'")),
        ),
    ];
    let settings = settings
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}={} ", value?)));
    let names = names.replace(' ', " | ");
    format!("    {names}) {};;\n", String::from_iter(settings))
}

fn name(value: impl Serialize) -> String {
    let value = toml::Value::try_from(value).ok();
    let text = value.as_ref().and_then(toml::Value::as_str);
    text.unwrap_or_default().to_owned()
}

/// Joins words with `gap`, or with `line_break` where a line is full.
pub fn wrapped(words: impl IntoIterator<Item = String>, gap: &str, line_break: &str) -> String {
    const WIDTH: usize = 72;
    let (mut text, mut line) = (String::new(), 0);
    for word in words {
        if line > 0 && line + word.len() > WIDTH {
            text += line_break;
            line = 0;
        } else if line > 0 {
            text += gap;
        }
        text += &word;
        line += word.len() + gap.len();
    }
    text
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::build::nvcc::{FAST_MATH, Role};
    use crate::build::tree::Tree;
    use crate::rules::Rules;

    const TOGETHER: [&str; 5] = [
        r#"-UA -DA=1,B -D C="x,y" -D=E=1\,2 -I=a,b -Werror all-warnings -Werror -O0"#,
        "--prec-div=true --use_fast_math",
        "--use_fast_math --ftz true -fmad=false",
        "-fmad=false -fmad=true -Xptxas -v,--fmad=false",
        "-O1 -Xcompiler -Ofast,-DH,-std=c++11 -std c++23 -fPIC -Xarch_host -fwrapv -m64 -t4",
    ];

    #[test]
    fn the_driver_and_the_model_agree() {
        let (rules, folder) = (Rules::default(), tempfile::tempdir().unwrap());
        let toolchain = Toolchain::new(&rules, &Tree::default());
        std::fs::create_dir_all(folder.path().join("cuport/bin")).unwrap();
        for file in files(toolchain, &BTreeSet::new()) {
            std::fs::write(folder.path().join(file.path), file.text).unwrap();
        }
        let is_option = |entry: &Entry| {
            let for_compile = [Role::Host, Role::Float, Role::FastMath, Role::Folder];
            entry.error.is_none() && entry.role.is_none_or(|role| for_compile.contains(&role))
        };
        let alone = TABLE.options.iter().filter(|(_, entry)| is_option(entry));
        let alone = alone.map(|(names, entry)| {
            let value = if entry.takes.is_some() { " x,y" } else { "" };
            Vec::from_iter(names.split(' ').map(|name| format!("-{name}{value}"))).join(" ")
        });
        for line in alone.chain(TOGETHER.map(str::to_owned)) {
            let words = Vec::from_iter(line.split(' ').map(str::to_owned));
            let mut driver = Command::new("bash");
            driver.arg(folder.path().join(NVCC)).env("CUPORT_SHOW", "1");
            driver
                .args(["--cxx", "c++", "--", "-c", "k.cpp"])
                .args(&words);
            let shown = String::from_utf8(driver.output().unwrap().stdout).unwrap();
            let options = nvcc::Command::new(&words, rules.target).options(false);
            let all = [
                vec!["c++".into()],
                options,
                vec!["-c -o k.o k.cpp\n".into()],
            ];
            let expected = all
                .concat()
                .join(" ")
                .replace(FAST_MATH, toolchain.fast_math());
            assert_eq!(shown, expected, "{line}");
        }
    }
}
