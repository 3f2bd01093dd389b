//! The intrinsics that move data of any type, with types that do not fill their registers.

mod common;

use common::check_everywhere;

/// The lanes of a type, or 0 for a scalar, and the bits of each.
const TYPES: [(u32, u32); 10] = [(0, 1), (1, 1), (0, 3), (0, 8), (3, 8), (0, 24), (3, 16), (0, 33), (5, 8), (0, 96)];

/// The chips that have an intrinsic, if not all do, and a call of it. `$T` is the type and `$M` its suffix.
const MOVES: [(&str, &str); 8] = [
    ("", "raw.buffer.load.$M(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)"),
    ("", "s.buffer.load.$M(<4 x i32> %buffer, i32 16, i32 0)"),
    ("", "readfirstlane.$M($T %x)"),
    ("", "readlane.$M($T %x, i32 0)"),
    ("", "strict.wwm.$M($T %x)"),
    ("", "writelane.$M($T zeroinitializer, i32 0, $T %x)"),
    ("gfx803 gfx1030 gfx1200", "update.dpp.$M($T zeroinitializer, $T %x, i32 177, i32 15, i32 15, i1 false)"),
    ("gfx1030 gfx1200", "permlane16.$M($T %x, $T %x, i32 0, i32 0, i1 false, i1 false)"),
];

fn program(lanes: u32, bits: u32, chips: &str, call: &str) -> String {
    let spell = |bits| if lanes == 0 { format!("i{bits}") } else { format!("<{lanes} x i{bits}>") };
    let suffix = if lanes == 0 { format!("i{bits}") } else { format!("v{lanes}i{bits}") };
    let (wide, chips) = (spell(128), if chips.is_empty() { String::new() } else { format!("; chips: {chips}") });
    let text = format!(
        "{chips}
        define amdgpu_cs void @main(<4 x i32> inreg %buffer, ptr addrspace(1) inreg %out) {{
          %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
          %offset = shl i32 %lane, 4
          %to = getelementptr [32 x i32], ptr addrspace(1) %out, i32 %lane
          %loaded = load {wide}, ptr addrspace(1) %to, align 4
          %x = trunc {wide} %loaded to $T
          %y = call $T @llvm.amdgcn.{call}
          %extended = sext $T %y to {wide}
          store {wide} %extended, ptr addrspace(1) %to, align 4
          ret void
        }}"
    );
    text.replace("$T", &spell(bits)).replace("$M", &suffix)
}

#[test]
fn data_of_any_width_comes_through() {
    let cases = TYPES.iter().flat_map(|&ty| MOVES.iter().map(move |&route| (ty, route)));
    let programs = cases.map(|((lanes, bits), (chips, call))| {
        (format!("{}-{lanes}x{bits}.ll", &call[..call.find(".$M").unwrap()]), program(lanes, bits, chips, call))
    });
    check_everywhere(&programs.collect::<Vec<_>>(), &[""]);
}
