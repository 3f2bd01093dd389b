//! What the chips do in many steps, against the host's arithmetic, with their approximations rounded either way.

use crate::common::Folder;
use crate::kernel;
use std::fs;

const LANES: usize = 2048;

/// Zeros, the ends of the denormals and the normals, values beside 1, 2 and the limits of halves, infinity and NaNs.
const EDGES: [u32; 16] = [
    0,
    1,
    0x7f_ffff,
    0x80_0000,
    0x100_0001,
    0x3300_0000,
    0x3f7f_ffff,
    0x3f80_0000,
    0x3f80_0001,
    0x3fff_ffff,
    0x477f_f000,
    0x4f00_0000,
    0x7f7f_ffff,
    0x7f80_0000,
    0x7f80_0001,
    0x7fc0_0000,
];

/// Four words for each lane: first all pairs of edges with either sign, then random ones of several kinds.
fn inputs() -> Vec<[u32; 4]> {
    let mut random = fastrand::Rng::with_seed(1);
    let edge = |index: usize| EDGES[index % 16] | (index as u32 & 16) << 27;
    let lane = |lane: usize| {
        let words: [u32; 4] = std::array::from_fn(|_| random.u32(..));
        let moderate = words.map(|word| word & 0x81ff_ffff | 0x3e00_0000);
        match lane / 341 {
            ..3 => [edge(lane), edge(lane / 32), edge(words[2] as usize >> 8), words[3]],
            3 => words,
            // The third nearly cancels the product of the first two.
            4 => [moderate[0], moderate[1], (-float(moderate[0]) * float(moderate[1])).to_bits() ^ words[2] >> 30, 0],
            _ => words.map(|word| word >> random.u32(..32)),
        }
    };
    (0..LANES).map(lane).collect()
}

fn flushed(value: f32) -> f32 {
    if value.is_subnormal() { 0f32.copysign(value) } else { value }
}

fn float(bits: u32) -> f32 {
    flushed(f32::from_bits(bits))
}

/// All NaNs are one. So is the least normal with zero, since a result that rounds up to it may be flushed first.
fn canonical(bits: u32) -> u32 {
    match f32::from_bits(bits) {
        value if value.is_nan() => !0,
        value if value.abs() <= f32::MIN_POSITIVE => bits & 1 << 31,
        _ => bits,
    }
}

/// `body` makes the i128 `%r` from the i128 `%w`, whose words are also `%i0` to `%i3` and the floats `%f0` to `%f3`.
fn run(body: &str, agrees: impl Fn([u32; 4], u128) -> bool) {
    let word = |i| format!("%i{i} = extractelement <4 x i32> %v, i32 {i}\n%f{i} = bitcast i32 %i{i} to float\n");
    let text = kernel(&format!(
        "%group = call i32 @llvm.r600.read.tgid.x()\n%first = shl i32 %group, 6\n%id = add i32 %first, %lane\n\
        %place = getelementptr i128, ptr addrspace(1) %p, i32 %id\n%w = load i128, ptr addrspace(1) %place\n\
        %v = bitcast i128 %w to <4 x i32>\n{}{body}\nstore i128 %r, ptr addrspace(1) %place",
        (0..4).map(word).collect::<String>()
    ));
    let (folder, inputs) = (Folder::with(&[("a.ll", &text)]), inputs());
    fs::write(
        folder.0.path().join("in"),
        inputs.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
    )
    .unwrap();
    for chip in ["redwood", "cayman"] {
        folder.expect(0, &format!("compile a.ll --mcpu {chip} -o a.o"));
        for noise in ["up", "down"] {
            let launch = format!("--grid {LANES} --group 64 --arg buffer:in:out --arg u32:0 --strict --noise {noise}");
            folder.expect(0, &format!("run a.o --mcpu {chip} --kernel main {launch}"));
            for (&input, &found) in inputs.iter().zip(folder.read("out").as_chunks().0) {
                let found = u128::from_le_bytes(found);
                assert!(agrees(input, found), "{chip}, {noise}: {body}\n{input:x?} gives {found:#x}");
            }
        }
    }
}

fn check_float(expression: &str, expected: fn([u32; 4]) -> f32) {
    let body = format!("%x = {expression}\n%bits = bitcast float %x to i32\n%r = zext i32 %bits to i128");
    run(&body, |input, found| canonical(found as u32) == canonical(expected(input).to_bits()));
}

fn whole(words: [u32; 4]) -> u128 {
    words.iter().rfold(0, |all, &word| all << 32 | u128::from(word))
}

#[test]
fn quotients_roots_and_fused_products_are_rounded_once() {
    check_float("fdiv float %f0, %f1", |[a, b, ..]| float(a) / float(b));
    check_float("fdiv float %f0, 3.0", |[a, ..]| float(a) / 3.0);
    check_float("fdiv float -0.75, %f0", |[a, ..]| -0.75 / float(a));
    check_float("call float @llvm.sqrt.f32(float %f0)", |[a, ..]| float(a).sqrt());
    check_float("call float @llvm.fma.f32(float %f0, float %f1, float %f2)", |[a, b, c, _]| {
        float(a).mul_add(float(b), float(c))
    });
}

#[test]
fn exponents_move_and_classes_are_told() {
    let scaled = |[a, b, ..]: [u32; 4]| (f64::from(float(a)) * 2f64.powi(b as i32 >> 22)) as f32;
    let body = "%e = ashr i32 %i1, 22\n%x = call float @llvm.ldexp.f32.i32(float %f0, i32 %e)\n\
        %bits = bitcast float %x to i32\n%r = zext i32 %bits to i128";
    run(body, |input, found| canonical(found as u32) == canonical(scaled(input).to_bits()));
    // Quiet NaNs, negative normals, positive denormals and positive infinity.
    let body = "%is = call i1 @llvm.is.fpclass.f32(float %f0, i32 650)\n%r = zext i1 %is to i128";
    run(body, |[bits, ..], found| {
        let x = f32::from_bits(bits);
        let is_quiet = x.is_nan() && bits >> 22 & 1 != 0;
        found == u128::from(is_quiet || x.is_normal() && x < 0.0 || x.is_subnormal() && x > 0.0 || x == f32::INFINITY)
    });
}

#[test]
fn conversions_round_and_saturate() {
    let body = "%h = fptrunc float %f0 to half\n%bits = bitcast half %h to i16\n%r = zext i16 %bits to i128";
    run(body, |[a, ..], found| {
        let (expected, found) = (half::f16::from_f32(float(a)), half::f16::from_bits(found as u16));
        expected.to_bits() == found.to_bits() || expected.is_nan() && found.is_nan()
    });
    let body = "%x = call i32 @llvm.fptosi.sat.i32.f32(float %f0)\n%r = sext i32 %x to i128";
    run(body, |[a, ..], found| found as i128 == (float(a) as i32).into());
    let body = "%x = call i64 @llvm.fptoui.sat.i64.f32(float %f0)\n%r = zext i64 %x to i128";
    run(body, |[a, ..], found| found == (float(a) as u64).into());
    let body = "%l = trunc i128 %w to i64\n%x = sitofp i64 %l to float\n%bits = bitcast float %x to i32\n%r = zext i32 %bits to i128";
    run(body, |input, found| found as u32 == (whole(input) as i64 as f32).to_bits());
}

#[test]
fn long_integers_divide() {
    let body = "%a = trunc i128 %w to i64\n%high = lshr i128 %w, 64\n%b0 = trunc i128 %high to i64\n%by = zext i32 %i0 to i64\n\
        %amount = and i64 %by, 63\n%b1 = lshr i64 %b0, %amount\n%b = or i64 %b1, 1\n%q = udiv i64 %a, %b\n%r = zext i64 %q to i128";
    run(body, |input, found| {
        found == (whole(input) as u64 / ((whole(input) >> 64) as u64 >> (input[0] & 63) | 1)).into()
    });
    let body = "%amount = and i128 %w, 127\n%b0 = lshr i128 %w, %amount\n%b1 = xor i128 %b0, 1234\n%b = or i128 %b1, 1\n%r = urem i128 %w, %b";
    run(body, |input, found| found == whole(input) % (whole(input) >> (input[0] & 127) ^ 1234 | 1));
}
