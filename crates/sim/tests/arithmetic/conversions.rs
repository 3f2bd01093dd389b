//! Conversions from and to floats.

use crate::kernel::{DOWNWARDS, Operation};
use crate::values::Type::{self, Int};
use crate::values::{BFLOAT, DOUBLE, FLOAT, FLOATS, HALF};

const WIDTHS: [u32; 6] = [1, 16, 32, 48, 64, 128];

fn nearest(ty: Type, value: u128) -> u128 {
    // Bits that a double would lose stick to its last one, so that only the later rounding counts.
    let lost = if ty == DOUBLE { 0 } else { 75u32.saturating_sub(value.leading_zeros()) };
    ty.encode((value >> lost | u128::from(value >> lost << lost != value)) as f64 * 2f64.powi(lost as i32))
}

/// A value halfway between two of a float type's, whose leading bit is `top`, and its neighbours.
fn near_ties(ty: Type, top: u32) -> impl Iterator<Item = u128> {
    let half = top.checked_sub(ty.fraction() + 1).map(|place| 1u128 << place);
    let ties = half.into_iter().flat_map(move |half| [half, 3 * half].map(|low| (1 << top) + low));
    ties.flat_map(|tie| [tie - 1, tie, tie + 1])
}

#[test]
fn integers_to_floats() {
    for (from, to) in WIDTHS.map(Int).into_iter().flat_map(|from| FLOATS.map(|to| (from, to))) {
        let ties = [1, 2, 24].into_iter().flat_map(|spare| near_ties(to, from.bits().saturating_sub(spare)));
        let rows: Vec<_> = ties.flat_map(|a| [a, a.wrapping_neg()]).map(|a| [a & from.mask(), 0, 0]).collect();
        Operation::cast("uitofp", from, to).check_with(&rows, |[a, ..]| Some(nearest(to, a)));
        Operation::cast("sitofp", from, to).check_with(&rows, |[a, ..]| {
            Some(nearest(to, from.signed(a).unsigned_abs()) | if from.signed(a) < 0 { to.sign() } else { 0 })
        });
    }
}

#[test]
fn integers_round_as_the_mode_says() {
    for (from, to) in [32, 64, 128].map(Int).into_iter().flat_map(|from| [(from, FLOAT), (from, DOUBLE)]) {
        Operation::cast("sitofp", from, to).under(DOWNWARDS).check(|[a, ..]| {
            let value = from.signed(a);
            let lost = (127 - to.fraction()).saturating_sub(value.unsigned_abs().leading_zeros());
            Some(to.encode((value >> lost << lost) as f64))
        });
    }
}

#[test]
fn floats_to_integers() {
    for (from, to) in FLOATS.into_iter().flat_map(|from| WIDTHS.map(|bits| (from, Int(bits)))) {
        let (least, limit) = (to.signed(to.sign()), 2f64.powi(to.bits() as i32 - 1));
        let edges = [limit, -limit, 2.0 * limit].map(|edge| from.encode(edge));
        let rows: Vec<_> = edges.into_iter().flat_map(|a| [a - 1, a, a + 1]).map(|a| [a, 0, 0]).collect();
        let unsigned = |a| (from.decode(a) as u128).min(to.mask());
        let signed = |a| (from.decode(a) as i128).clamp(least, !least) as u128;
        Operation::call("fptoui.sat", &[from], to).check_with(&rows, |[a, ..]| Some(unsigned(a)));
        Operation::call("fptosi.sat", &[from], to).check_with(&rows, |[a, ..]| Some(signed(a)));
        let within = |a, range: std::ops::Range<f64>| range.contains(&from.decode(a).trunc());
        Operation::cast("fptoui", from, to)
            .check_with(&rows, |[a, ..]| within(a, 0.0..2.0 * limit).then(|| unsigned(a)));
        Operation::cast("fptosi", from, to).check_with(&rows, |[a, ..]| within(a, -limit..limit).then(|| signed(a)));
    }
}

#[test]
fn between_floats() {
    for (narrow, wide) in [(HALF, FLOAT), (HALF, DOUBLE), (BFLOAT, FLOAT), (BFLOAT, DOUBLE), (FLOAT, DOUBLE)] {
        Operation::cast("fpext", narrow, wide).check(|[a, ..]| Some(wide.encode(narrow.decode(a))));
        let one = narrow.encode(1.0);
        let ties = [0, 1, 2, one, one + 1, narrow.infinity() - 2]
            .map(|below| wide.encode((narrow.decode(below) + narrow.decode(below + 1)) / 2.0));
        let rows: Vec<_> = ties.into_iter().flat_map(|tie| [tie - 1, tie, tie + 1]).map(|a| [a, 0, 0]).collect();
        Operation::cast("fptrunc", wide, narrow).check_with(&rows, |[a, ..]| Some(narrow.encode(wide.decode(a))));
    }
}
