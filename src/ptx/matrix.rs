//! Reads the names of the instructions that work on a warp's matrices.

use super::types::Type;

/// What such an instruction becomes: `function(operands...)`, which gives the destination's registers.
pub struct Matrix {
    pub function: String,
    /// The type and number of the registers in each operand. None for an address.
    pub operands: Vec<Option<(Type, usize)>>,
}

/// An element's name in the support library, and its bits.
fn element(name: &str) -> Option<(&'static str, usize)> {
    const ALL: [(&str, usize); 10] = [
        ("f16", 16),
        ("bf16", 16),
        ("tf32", 32),
        ("f32", 32),
        ("f64", 64),
        ("s32", 32),
        ("s8", 8),
        ("u8", 8),
        ("s4", 4),
        ("u4", 4),
    ];
    ALL.into_iter().find(|it| it.0 == name)
}

pub fn read(name: &str) -> Option<Matrix> {
    let parts: Vec<&str> = name.split('.').collect();
    let has = |part: &str| parts.contains(&part);
    let word = Type::unsigned(32)?;
    let count = [("x1", 1), ("x2", 2), ("x4", 4)]
        .into_iter()
        .find(|it| has(it.0))
        .map(|it| it.1);
    let mover = |verb: &str, count: usize| {
        let space = if has("shared") || has("shared::cta") {
            "true"
        } else {
            "false"
        };
        format!(
            "cuport::ptx::{verb}_matrices<{count}, {}, {space}>",
            has("trans")
        )
    };
    let (function, operands) = match parts[0] {
        "mma" if has("sync") && !has("sp") => return product(&parts),
        _ if !has("m8n8") || !has("b16") => return None,
        "ldmatrix" => (mover("load", count?), vec![Some((word, count?)), None]),
        "stmatrix" => (mover("store", count?), vec![None, Some((word, count?))]),
        "movmatrix" => (
            "cuport::ptx::transpose_matrix".to_owned(),
            vec![Some((word, 1)); 2],
        ),
        _ => return None,
    };
    Some(Matrix { function, operands })
}

fn product(parts: &[&str]) -> Option<Matrix> {
    let known = ["mma", "sync", "aligned", "row", "col", "satfinite", "rn"];
    let rest: Vec<&str> = parts
        .iter()
        .copied()
        .filter(|it| !known.contains(it))
        .collect();
    let [shape, d, a, b, c] = rest[..] else {
        return None;
    };
    let (m, k) = shape.strip_prefix('m')?.split_once("n8k")?;
    let (m, k): (usize, usize) = (m.parse().ok()?, k.parse().ok()?);
    let bits = element(a)?.1;
    // A row of the left matrix fills one or two registers in each of four lanes.
    let spans = k * bits / (4 * bits.max(32));
    let is_known = match (m, a) {
        (8, "f64" | "s8" | "u8" | "s4" | "u4") => spans == 1,
        (16, "f64") => false,
        (16, _) => matches!(spans, 1 | 2),
        _ => false,
    };
    if !is_known || !parts.windows(2).any(|it| it == ["row", "col"]) || c != d {
        return None;
    }
    let registers = |name: &str, elements: usize| {
        let bits = element(name)?.1;
        let of = Type::named(if matches!(name, "f32" | "f64") {
            name
        } else {
            "u32"
        })?;
        Some(Some((of, elements * bits / 32 / bits.max(32))))
    };
    let operands = [(d, m * 8), (a, m * k), (b, k * 8), (c, m * 8)].map(|it| registers(it.0, it.1));
    let types = [d, a, b].map(|it| format!("cuport::ptx::{it}")).join(", ");
    let saturates = if parts.contains(&"satfinite") {
        ", true"
    } else {
        ""
    };
    Some(Matrix {
        function: format!("cuport::ptx::multiply_add<{m}, {k}, {types}{saturates}>"),
        operands: operands.into_iter().collect::<Option<_>>()?,
    })
}

#[cfg(test)]
mod tests {
    fn counts(name: &str) -> Option<Vec<usize>> {
        Some(
            super::read(name)?
                .operands
                .into_iter()
                .flatten()
                .map(|it| it.1)
                .collect(),
        )
    }

    #[test]
    fn each_shape_has_its_registers() {
        let of = |rest: &str| counts(&format!("mma.sync.aligned.{rest}"));
        assert_eq!(
            of("m16n8k16.row.col.f32.f16.f16.f32"),
            Some(vec![4, 4, 2, 4])
        );
        assert_eq!(
            of("m16n8k8.row.col.f16.f16.f16.f16"),
            Some(vec![2, 2, 1, 2])
        );
        assert_eq!(of("m8n8k4.row.col.f64.f64.f64.f64"), Some(vec![2, 1, 1, 2]));
        assert_eq!(of("m16n8k32.row.col.s32.s8.u8.s32"), Some(vec![4, 4, 2, 4]));
        assert_eq!(of("m8n8k4.row.col.f32.f16.f16.f32"), None);
    }
}
