//! Arithmetic in each float type, with denormals kept and flushed.

use crate::kernel::{DOWNWARDS, Expected, FLUSHED, Operation, Row, arguments, compile};
use crate::values::Type::{self, Int};
use crate::values::{BFLOAT, DOUBLE, FLOAT, FLOATS, HALF};
use amdgcn::target::Chip;

type Model = fn([f64; 3]) -> f64;

impl Operation {
    fn check_float(&self, chosen: &[Row], ulps: u128, model: impl Fn([f64; 3]) -> Option<f64>) {
        let ty = self.result;
        self.check_with(chosen, |row| {
            let bits = ty.encode(model(row.map(|value| ty.decode(value)))?);
            // An operation may or may not flush.
            let is_tiny = |value| ty.is_denormal(value) || value & !ty.sign() == 1 << ty.fraction();
            let is_open = self.attributes == FLUSHED && row.into_iter().chain([bits]).any(is_tiny);
            (!is_open).then_some(Expected { bits, ulps })
        });
    }

    fn check_exact(&self, model: Model) {
        self.check_float(&[], 0, |operands| Some(model(operands)));
    }
}

fn binary(name: &str, ty: Type, suffix: &str) -> Operation {
    Operation::new(format!("%r = {name} {ty} %a, %b{suffix}"), &[ty; 2], ty)
}

fn flagged(flags: &str, name: &str, operands: &[Type], suffix: &str) -> Operation {
    let text = format!("%r = call {flags} {} @llvm.{name}({}){suffix}", operands[0], arguments(operands));
    Operation::new(text, operands, operands[0])
}

fn types_and_modes() -> impl Iterator<Item = (Type, &'static str)> {
    FLOATS.into_iter().flat_map(|ty| [(ty, ""), (ty, FLUSHED)])
}

/// Far enough from the ends of the range for a relaxed operation.
fn is_moderate(ty: Type, value: f64) -> bool {
    !ty.is_denormal(ty.encode(value)) && !ty.is_denormal(ty.encode(value.recip()))
}

#[test]
fn correctly_rounded_operations() {
    let models: [(&str, Model); 4] = [
        ("fsub", |[a, b, _]| a - b),
        ("fmul", |[a, b, _]| a * b),
        ("fdiv", |[a, b, _]| a / b),
        ("frem", |[a, b, _]| a % b),
    ];
    for (ty, mode) in types_and_modes() {
        for (name, model) in models {
            let (greatest, all_ones) = (ty.infinity() - 1, ty.encode(2.0) - 1);
            let rows =
                [[greatest, 3, 0], [ty.encode(1.0), all_ones, 0], [3, ty.encode(2.0), 0], [greatest, all_ones, 0]];
            binary(name, ty, "").under(mode).check_float(&rows, 0, |operands| Some(model(operands)));
        }
    }
}

#[test]
fn relaxed_division() {
    for (ty, mode) in [HALF, FLOAT, DOUBLE].into_iter().flat_map(|ty| [(ty, ""), (ty, FLUSHED)]) {
        binary("fdiv", ty, ", !fpmath !2").under(mode).check_float(&[], 2, |[a, b, _]| Some(a / b));
        binary("fdiv afn", ty, "").under(mode).check_float(&[], 2, |[a, b, _]| is_moderate(ty, b).then(|| a / b));
        let by = |text: String| Operation::new(text, &[ty], ty).under(mode);
        by(format!("%r = fdiv {ty} -1.0, %a, !fpmath !1")).check_float(&[], 1, |[a, ..]| Some(-1.0 / a));
        by(format!("%r = fdiv {ty} %a, 3.0, !fpmath !2")).check_float(&[], 1, |[a, ..]| Some(a / 3.0));
        by(format!("%r = fdiv {ty} %a, 0.25")).check_exact(|[a, ..]| a / 0.25);
    }
    Operation::call("amdgcn.fdiv.fast", &[FLOAT; 2], FLOAT).under(FLUSHED).check_float(&[], 2, |[a, b, _]| Some(a / b));
}

#[test]
fn square_roots() {
    for (ty, mode) in types_and_modes() {
        // Roots of these lie just beside midpoints.
        let rows = [1.0, 2.0, 4.0].map(|x| [-3, -1, 1, 3].map(|step| [ty.encode(x).wrapping_add_signed(step), 0, 0]));
        flagged("", "sqrt", &[ty], "").under(mode).check_float(rows.as_flattened(), 0, |[a, ..]| Some(a.sqrt()));
        flagged("", "sqrt", &[ty], ", !fpmath !1").under(mode).check_float(&[], 1, |[a, ..]| Some(a.sqrt()));
    }
}

#[test]
fn a_fused_multiply_add_rounds_once() {
    for ty in FLOATS {
        // The product is a midpoint, and the addend is far too small for f32 to see.
        let (a, b) = (ty.encode(1.0) + 1, ty.encode(24576.0));
        let rows = [1, 1 | ty.sign()].map(|c| [[a, b, c], [a + 2, b, c]]);
        Operation::call("fma", &[ty; 3], ty).check_float(rows.as_flattened(), 0, |[a, b, c]| {
            let sum = a.mul_add(b, c);
            let error = if (a * b).abs() > c.abs() { a * b - sum + c } else { c - sum + a * b };
            Some(match sum.to_bits() & 1 {
                0 if ty != DOUBLE && error > 0.0 => sum.next_up(),
                0 if ty != DOUBLE && error < 0.0 => sum.next_down(),
                _ => sum,
            })
        });
    }
}

#[test]
fn rounding_to_integers() {
    let models: [(&str, Model); 5] = [
        ("floor", |[a, ..]| a.floor()),
        ("ceil", |[a, ..]| a.ceil()),
        ("trunc", |[a, ..]| a.trunc()),
        ("roundeven", |[a, ..]| a.round_ties_even()),
        ("round", |[a, ..]| a.round()),
    ];
    for (ty, mode) in FLOATS.into_iter().flat_map(|ty| [(ty, ""), (ty, DOWNWARDS)]) {
        let ties = [0.5, -0.5, 1.5, 2.5, 2f64.powi(ty.fraction() as i32)].map(|tie| ty.encode(tie));
        let rows = ties.map(|tie| [tie - 1, tie, tie + 1].map(|a| [a, 0, 0]));
        for (name, model) in models {
            Operation::call(name, &[ty], ty).under(mode).check_float(rows.as_flattened(), 0, |a| Some(model(a)));
        }
    }
    for ty in [HALF, FLOAT, DOUBLE] {
        let almost_one = ty.decode(ty.encode(1.0) - 1);
        Operation::call("amdgcn.fract", &[ty], ty)
            .check_float(&[[ty.sign() | 1, 0, 0]], 0, |[a, ..]| a.is_finite().then(|| (a - a.floor()).min(almost_one)));
    }
}

#[test]
fn signs_and_extremes() {
    let models: [(&str, Model); 3] = [
        ("minimum", |[a, b, _]| if a.is_nan() || b.is_nan() { a + b } else { std::cmp::min_by(a, b, f64::total_cmp) }),
        ("maximum", |[a, b, _]| if a.is_nan() || b.is_nan() { a + b } else { std::cmp::max_by(a, b, f64::total_cmp) }),
        ("minnum", |[a, b, _]| if a == b { std::cmp::min_by(a, b, f64::total_cmp) } else { a.min(b) }),
    ];
    for ty in FLOATS {
        for (name, model) in models {
            Operation::call(name, &[ty; 2], ty).check_exact(model);
        }
        Operation::call("copysign", &[ty; 2], ty).check(|[a, b, _]| Some(a & !ty.sign() | b & ty.sign()));
    }
    for ty in [HALF, FLOAT] {
        Operation::call("amdgcn.fmed3", &[ty; 3], ty).check_float(&[], 0, |mut all| {
            all.sort_by(f64::total_cmp);
            all.iter().all(|x| x.abs() > 0.0).then_some(all[1])
        });
    }
    Operation::call("amdgcn.fma.legacy", &[FLOAT; 3], FLOAT).check_float(
        &[[0, FLOAT.infinity(), 1]],
        0,
        |[a, b, c]| Some(if a == 0.0 || b == 0.0 { 0.0 + c } else { (a as f32).mul_add(b as f32, c as f32).into() }),
    );
}

/// Exact, since no step but the last can round.
fn scaled(value: f64, exponent: i128) -> f64 {
    let (fraction, own) = split(value);
    let exponent = (exponent + own).clamp(-1100, 1100) as i32;
    fraction * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}

fn split(mut value: f64) -> (f64, i128) {
    let mut exponent = 0;
    while value.is_finite() && value != 0.0 && !(0.5..1.0).contains(&value.abs()) {
        (value, exponent) = if value.abs() < 0.5 { (value * 2.0, exponent - 1) } else { (value / 2.0, exponent + 1) };
    }
    (value, exponent)
}

#[test]
fn exponents() {
    for ty in FLOATS {
        for power in [8, 32, 64].map(Int) {
            Operation::call("ldexp", &[ty, power], ty)
                .check(|[a, b, _]| Some(ty.encode(scaled(ty.decode(a), power.signed(b)))));
        }
        let member = |index| Operation::member("frexp", &[ty], [ty, Int(32)], index);
        member(0).check_exact(|[a, ..]| split(a).0);
        member(1).check(|[a, ..]| ty.decode(a).is_finite().then(|| split(ty.decode(a)).1 as u128));
    }
}

#[test]
fn classes() {
    for ty in FLOATS {
        let (normal, quiet) = (1 << ty.fraction(), ty.infinity() | 1 << (ty.fraction() - 1));
        let class = |value: u128| match [1, normal, ty.infinity(), ty.infinity() + 1, quiet]
            .partition_point(|&first| first <= value & !ty.sign())
        {
            nan @ 4.. => nan - 4,
            size if value & ty.sign() != 0 => 5 - size,
            size => 6 + size,
        };
        let rows = [0, 1, normal, ty.infinity(), ty.infinity() + 1, quiet].map(|a| [[a, 0, 0], [a | ty.sign(), 0, 0]]);
        for mask in [0x155u128, 0x333, 0x0f0, 0x300] {
            Operation::new(format!("%r = call i1 @llvm.is.fpclass({ty} %a, i32 {mask})"), &[ty], Int(1))
                .check_with(rows.as_flattened(), |[a, ..]| Some(mask >> class(a) & 1));
        }
    }
}

#[test]
fn exponentials_and_logarithms() {
    let models: [(&str, u128, Model); 6] = [
        ("exp2", 1, |[a, ..]| a.exp2()),
        ("exp", 2, |[a, ..]| a.exp()),
        ("exp10", 2, |[a, ..]| 10f64.powf(a)),
        ("log2", 1, |[a, ..]| a.log2()),
        ("log", 2, |[a, ..]| a.ln()),
        ("log10", 2, |[a, ..]| a.log10()),
    ];
    for (ty, mode) in [(HALF, ""), (BFLOAT, ""), (FLOAT, ""), (FLOAT, FLUSHED)] {
        let rows = [-140.0, -100.0, -44.0, 88.5, 38.5, 1e-40].map(|a| [ty.encode(a), 0, 0]);
        for (name, ulps, model) in models {
            Operation::call(name, &[ty], ty).under(mode).check_float(&rows, ulps, |a| Some(model(a)));
        }
    }
}

#[test]
fn powers() {
    let specials = [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    for (ty, ulps) in [(HALF, 1), (FLOAT, 32)] {
        let rows = specials.map(|a| specials.map(|b| [ty.encode(a), ty.encode(b), 0]));
        // The error grows with the result's exponent.
        let is_plain = |power: f64| !power.is_normal() || power.abs().log2().abs() < 12.0;
        Operation::call("pow", &[ty; 2], ty)
            .check_float(rows.as_flattened(), ulps, |[a, b, _]| Some(a.powf(b)).filter(|&power| is_plain(power)));
    }
}

#[test]
fn sines_and_cosines() {
    let models: [(&str, Model); 2] = [("sin", |[a, ..]| a.sin()), ("cos", |[a, ..]| a.cos())];
    for (name, model) in models {
        // The error is absolute, and is 2 ULP of the angle; a result's ULP is at least an eighth of 1's.
        // The last of these angles is past the range of older chips.
        for (ty, limit) in [(HALF, 4.0), (FLOAT, 8.0), (FLOAT, 4096.0)] {
            let ulps = 16 * limit as u128;
            Operation::call(name, &[ty], ty).check_float(&[[ty.encode(3000.0), 0, 0]], ulps, |a| {
                Some(model(a)).filter(|result| a[0].abs() < limit && result.abs() > 0.2)
            });
        }
    }
}

#[test]
fn what_the_hardware_lacks_is_named() {
    let message = |call: &str| {
        let source = format!("define amdgpu_ps float @f(double %x, i32 %i) {{\n{call}\nret float %r\n}}");
        compile(&source, Chip::named("gfx600").unwrap()).unwrap_err().message().to_owned()
    };
    assert_eq!(
        message("%d = call double @llvm.exp.f64(double %x)\n%r = fptrunc double %d to float"),
        "llvm.exp of double is not supported"
    );
    assert_eq!(
        message("%p = call i32 @llvm.amdgcn.perm(i32 %i, i32 %i, i32 %i)\n%r = bitcast i32 %p to float"),
        "llvm.amdgcn.perm is not supported on gfx600"
    );
}
