//! The launches that `program/main.cu` prints, as jobs for the programs in `hosts/`.

use serde_json::Value;

/// Arguments and buffers are in hexadecimal.
pub struct Launch {
    pub name: String,
    shape: String,
    shared_bytes: u32,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub fn parse(output: &str) -> Vec<Launch> {
    let words = |line: &str| {
        line.split(' ')
            .skip(1)
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let lines: Vec<Vec<String>> = output.lines().map(words).collect();
    let launch = |[head, before, after]: &[Vec<String>; 3]| Launch {
        name: head[0].clone(),
        shape: head[1..7].join(" "),
        shared_bytes: head[7].parse().unwrap(),
        before: before.clone(),
        after: after.clone(),
    };
    lines.as_chunks().0.iter().map(launch).collect()
}

impl Launch {
    /// The host's input, made from `kernel`'s entry in `kernels.json` alone.
    pub fn job(&self, kernel: &Value, file: &str) -> String {
        let arguments = kernel["arguments"].as_array().unwrap();
        let mut block = "00".repeat(kernel["values"]["size"].as_u64().unwrap_or(0) as usize);
        let (mut given, mut words) = (self.before.iter(), Vec::new());
        for argument in arguments {
            let slot = ["index", "binding", "constant_id"]
                .iter()
                .find_map(|it| argument[it].as_u64());
            let (kind, hex) = match argument["kind"].as_str().unwrap() {
                "dynamic-shared" => ("shared", format!("{:08x}", self.shared_bytes.swap_bytes())),
                "is-null" => {
                    let at = arguments
                        .iter()
                        .position(|it| it["name"] == argument["name"]);
                    (
                        "value",
                        format!("0{}000000", u8::from(self.before[at.unwrap()] == "null")),
                    )
                }
                "value" => ("value", given.next().unwrap().clone()),
                _ => match given.next().unwrap().as_str() {
                    "null" => ("null", "00000000".to_owned()),
                    hex => ("buffer", hex.to_owned()),
                },
            };
            if kind == "value" {
                assert_eq!(argument["size"], hex.len() / 2, "{}", self.name);
            }
            match argument["offset"].as_u64().map(|it| 2 * it as usize) {
                Some(at) => block.replace_range(at..at + hex.len(), &hex),
                None => words.push(format!("{kind} {} {hex}", slot.unwrap())),
            }
        }
        match kernel["values"]["binding"].as_u64() {
            Some(binding) => words.push(format!("buffer {binding} {block}")),
            None if !block.is_empty() => words.push(format!("value 0 {block}")),
            None => {}
        }
        let entry = kernel["entry"].as_str().unwrap();
        format!(
            "{file} {entry} {} {} {}\n",
            self.shape,
            words.len(),
            words.join(" ")
        )
    }

    /// How the buffers that a host printed differ from SYCL's.
    pub fn differences(&self, kernel: &Value, printed: &str) -> Vec<String> {
        let arguments = kernel["arguments"].as_array().unwrap().iter();
        let is_buffer =
            |(argument, hex): &(&Value, &String)| argument["kind"] != "value" && *hex != "null";
        let (mut printed, mut found) = (printed.split(' '), Vec::new());
        for (argument, expected) in arguments.zip(&self.after).filter(is_buffer) {
            let ty = argument["type"].as_str().unwrap();
            if let Some(difference) = difference(ty, expected, printed.next().unwrap()) {
                found.push(format!("{} {}: {difference}", self.name, argument["name"]));
            }
        }
        found
    }
}

fn difference(ty: &str, expected: &str, got: &str) -> Option<String> {
    assert_eq!(expected.len(), got.len());
    let bits =
        |hex: &str| u64::from_str_radix(hex, 16).unwrap().swap_bytes() >> (64 - 4 * hex.len());
    let (digits, tolerance, read): (usize, f64, fn(u64) -> f64) = match ty {
        _ if ty.starts_with("float") => (8, 2e-5, |it| f32::from_bits(it as u32).into()),
        _ if ty.starts_with("double") => (16, 1e-13, f64::from_bits),
        _ => (2, 0.0, |it| it as f64),
    };
    (0..expected.len()).step_by(digits).find_map(|at| {
        let [one, other] = [expected, got].map(|it| read(bits(&it[at..at + digits])));
        let is_close = (one - other).abs() <= tolerance * one.abs().max(1.0);
        (!is_close).then(|| format!("{other} for {one} at byte {}", at / 2))
    })
}
