//! The scalar ALU.

use amdgcn::isa::{Format, Operand};

use super::machine::Machine;
use super::registers::Type;
use super::step::{Action, Facts};
use crate::definedness::{Dependence, Wide, fillings};
use crate::math::{leading_sign_bits, whole_quads};
use crate::{Result, Word, ones};

/// Its operands are zero-extended, and its result is cut to the destination.
type Function<T> = fn(Operands) -> T;

#[derive(Clone, Copy)]
struct Operands {
    a: u64,
    b: u64,
    scc: u64,
    /// The bits of `a`.
    width: u32,
}

impl Operands {
    fn signed(self, value: u64) -> i64 {
        ((value << (64 - self.width)) as i64) >> (64 - self.width)
    }

    fn shift(self) -> u32 {
        self.b as u32 % self.width
    }

    /// The field of `value` that `b` names.
    fn field(self, value: u64, is_signed: bool) -> u64 {
        let shifted = if is_signed { (self.signed(value) >> self.shift()) as u64 } else { value >> self.shift() };
        match 64u32.saturating_sub((self.b >> 16) as u32 & 127) {
            64 => 0,
            spare if is_signed => ((shifted << spare) as i64 >> spare) as u64,
            spare => shifted << spare >> spare,
        }
    }

    /// A search that finds nothing gives -1.
    fn found(self, position: u32) -> u64 {
        if position < self.width { position.into() } else { u64::MAX }
    }
}

#[derive(Clone, Copy)]
enum Scc {
    Kept,
    Nonzero,
    From(Function<bool>),
}

type Semantics = (Function<u64>, Scc, Dependence);

const BITWISE: Dependence = Dependence::BITWISE;
const SHIFT: Dependence = Dependence::Steered([0, 63, 0]);
const PRODUCT: Dependence = Dependence::Product([0; 3]);

fn logic(stem: &str) -> Option<Function<u64>> {
    Some(match stem {
        "and" => |x| x.a & x.b,
        "or" => |x| x.a | x.b,
        "xor" => |x| x.a ^ x.b,
        "andn1" => |x| !x.a & x.b,
        "andn2" => |x| x.a & !x.b,
        "orn1" => |x| !x.a | x.b,
        "orn2" => |x| x.a | !x.b,
        "nand" => |x| !(x.a & x.b),
        "nor" => |x| !(x.a | x.b),
        "xnor" => |x| !(x.a ^ x.b),
        "not" => |x| !x.a,
        "wqm" => |x| whole_quads(x.a),
        "quadmask" => |x| ones(x.a).fold(0, |mask, bit| mask | 1 << (bit / 4)),
        _ => return None,
    })
}

/// `stem` is the name less `s_` and its last type, which `is_signed` describes.
fn bit_moves(stem: &str, is_signed: bool) -> Option<Semantics> {
    use {Dependence::*, Scc::*};
    Some(match stem {
        "mov" | "movk" => (|x| x.a, Kept, BITWISE),
        "cselect" | "cmov" | "cmovk" => (|x| if x.scc != 0 { x.a } else { x.b }, Kept, BITWISE),
        "lshl" => (|x| x.a << x.shift(), Nonzero, SHIFT),
        "lshr" => (|x| x.a >> x.shift(), Nonzero, SHIFT),
        "ashr" => (|x| (x.signed(x.a) >> x.shift()) as u64, Nonzero, SHIFT),
        "bfe" if is_signed => (|x| x.field(x.a, true), Nonzero, Steered([0, 0x7f_003f, 0])),
        "bfe" => (|x| x.field(x.a, false), Nonzero, Steered([0, 0x7f_003f, 0])),
        "bfm" => (|x| ((1 << (x.a as u32 % x.width)) - 1) << x.shift(), Kept, Steered([63, 63, 0])),
        "brev" => (|x| x.a.reverse_bits() >> (64 - x.width), Kept, BITWISE),
        "bitset0" => (|x| x.b & !(1 << (x.a as u32 % x.width)), Kept, Steered([63, 0, 0])),
        "bitset1" => (|x| x.b | 1 << (x.a as u32 % x.width), Kept, Steered([63, 0, 0])),
        "bitreplicate_b64" => (|x| ones(x.a).fold(0, |mask, bit| mask | 3 << (2 * bit)), Kept, BITWISE),
        "pack_ll_b32" => (|x| x.a & 0xffff | x.b << 16, Kept, BITWISE),
        "pack_lh_b32" => (|x| x.a & 0xffff | x.b & !0xffff, Kept, BITWISE),
        "pack_hl_b32" => (|x| x.a >> 16 | x.b << 16, Kept, BITWISE),
        "pack_hh_b32" => (|x| x.a >> 16 | x.b & !0xffff, Kept, BITWISE),
        "bcnt0_i32" => (|x| (x.width - x.a.count_ones()).into(), Nonzero, Monotonic),
        "bcnt1_i32" => (|x| x.a.count_ones().into(), Nonzero, Monotonic),
        "ff0_i32" => (|x| x.found(x.a.trailing_ones()), Kept, Monotonic),
        "ff1_i32" => (|x| x.found(x.a.trailing_zeros()), Kept, Monotonic),
        "flbit" => (|x| leading_sign_bits(x.a as i32).into(), Kept, Whole),
        "flbit_i32" if is_signed => (|x| x.found((x.a ^ (x.a as i64 >> 63) as u64).leading_zeros()), Kept, Whole),
        "flbit_i32" => (|x| x.found((x.a << (64 - x.width)).leading_zeros()), Kept, Monotonic),
        "bitcmp0" => (|_| 0, From(|x| x.a >> x.shift() & 1 == 0), SHIFT),
        "bitcmp1" => (|_| 0, From(|x| x.a >> x.shift() & 1 != 0), SHIFT),
        _ => (logic(stem)?, Nonzero, BITWISE),
    })
}

fn arithmetic(name: &str) -> Option<Semantics> {
    use {Dependence::*, Scc::*};
    fn shift_add<const COUNT: u32>() -> Semantics {
        (|x| (x.a << COUNT) + x.b, From(|x| ((x.a << COUNT) + x.b) >> 32 != 0), PRODUCT)
    }
    Some(match name {
        "s_add_u32" => (|x| x.a + x.b, From(|x| (x.a + x.b) >> 32 != 0), Sum),
        "s_addc_u32" => (|x| x.a + x.b + x.scc, From(|x| (x.a + x.b + x.scc) >> 32 != 0), Sum),
        "s_sub_u32" => (|x| x.a.wrapping_sub(x.b), From(|x| x.b > x.a), Sum),
        "s_subb_u32" => (|x| x.a.wrapping_sub(x.b + x.scc), From(|x| x.b + x.scc > x.a), Sum),
        "s_add_i32" | "s_addk_i32" => (|x| x.a + x.b, From(|x| (x.a as i32).overflowing_add(x.b as i32).1), Sum),
        "s_sub_i32" => (|x| x.a.wrapping_sub(x.b), From(|x| (x.a as i32).overflowing_sub(x.b as i32).1), Sum),
        "s_add_nc_u64" => (|x| x.a.wrapping_add(x.b), Kept, Sum),
        "s_sub_nc_u64" => (|x| x.a.wrapping_sub(x.b), Kept, Sum),
        "s_mul_u64" => (|x| x.a.wrapping_mul(x.b), Kept, PRODUCT),
        "s_min_u32" => (|x| x.a.min(x.b), From(|x| x.a < x.b), Whole),
        "s_max_u32" => (|x| x.a.max(x.b), From(|x| x.a > x.b), Whole),
        "s_min_i32" => (|x| x.signed(x.a).min(x.signed(x.b)) as u64, From(|x| x.signed(x.a) < x.signed(x.b)), Whole),
        "s_max_i32" => (|x| x.signed(x.a).max(x.signed(x.b)) as u64, From(|x| x.signed(x.a) > x.signed(x.b)), Whole),
        "s_mul_i32" | "s_mulk_i32" => (|x| x.a * x.b, Kept, PRODUCT),
        "s_mul_hi_u32" => (|x| (x.a * x.b) >> 32, Kept, Whole),
        "s_mul_hi_i32" => (|x| (x.signed(x.a) * x.signed(x.b)) as u64 >> 32, Kept, Whole),
        "s_abs_i32" => (|x| x.signed(x.a).unsigned_abs(), Nonzero, Whole),
        "s_absdiff_i32" => (|x| x.signed(x.a.wrapping_sub(x.b)).unsigned_abs(), Nonzero, Whole),
        "s_sext_i32_i8" => (|x| x.a as i8 as u64, Kept, BITWISE),
        "s_sext_i32_i16" => (|x| x.a as i16 as u64, Kept, BITWISE),
        "s_lshl1_add_u32" => shift_add::<1>(),
        "s_lshl2_add_u32" => shift_add::<2>(),
        "s_lshl3_add_u32" => shift_add::<3>(),
        "s_lshl4_add_u32" => shift_add::<4>(),
        _ => return None,
    })
}

fn comparison(relation: &str, is_signed: bool) -> Option<Semantics> {
    let (function, dependence): (Function<bool>, _) = match (relation, is_signed) {
        ("eq", _) => (|x| x.a == x.b, Dependence::Equality),
        ("lg", _) => (|x| x.a != x.b, Dependence::Equality),
        ("lt", false) => (|x| x.a < x.b, Dependence::Monotonic),
        ("le", false) => (|x| x.a <= x.b, Dependence::Monotonic),
        ("gt", false) => (|x| x.a > x.b, Dependence::Monotonic),
        ("ge", false) => (|x| x.a >= x.b, Dependence::Monotonic),
        ("lt", true) => (|x| x.signed(x.a) < x.signed(x.b), Dependence::Whole),
        ("le", true) => (|x| x.signed(x.a) <= x.signed(x.b), Dependence::Whole),
        ("gt", true) => (|x| x.signed(x.a) > x.signed(x.b), Dependence::Whole),
        ("ge", true) => (|x| x.signed(x.a) >= x.signed(x.b), Dependence::Whole),
        _ => return None,
    };
    Some((|_| 0, Scc::From(function), dependence))
}

struct Scalar {
    semantics: Semantics,
    /// `a`, `b`, and SCC if it is read.
    sources: [Operand; 3],
    literal: u32,
    is_signed: bool,
    width: u32,
    result: Operand,
    /// For the operations on EXEC: where its old value or its new one goes too.
    copy: Option<(Operand, bool)>,
}

pub fn prepare(facts: &Facts) -> Option<Action> {
    let (name, inst) = (facts.name, &facts.inst);
    let (stem, suffix) = name.strip_prefix("s_")?.rsplit_once('_')?;
    let is_signed = suffix.starts_with('i');
    let (family, member) = stem.split_once('_').unwrap_or((stem, ""));
    let on_exec = matches!(member, "saveexec" | "wrexec");
    let semantics = match family {
        "cmp" | "cmpk" => comparison(member, is_signed),
        _ => arithmetic(name).or_else(|| bit_moves(if on_exec { family } else { stem }, is_signed)),
    }?;
    let (result, constant) = (inst.dst[0], Operand::new(Operand::LITERAL, 1));
    let exec = Operand::new(Operand::EXEC, result.words);
    let [a, b] = match family {
        _ if on_exec => [inst.src[0], exec],
        "cmpk" => [inst.src[0], constant],
        "movk" => [constant, Operand::NONE],
        "cmovk" | "addk" | "mulk" => [constant, result],
        "cmov" | "bitset0" | "bitset1" => [inst.src[0], result],
        _ => [inst.src[0], inst.src[1]],
    };
    let reads_scc = matches!(family, "cselect" | "cmov" | "cmovk" | "addc" | "subb");
    let immediate = if is_signed { facts.immediate() as i16 as u32 } else { facts.immediate() };
    let scalar = Scalar {
        semantics,
        sources: [a, b, if reads_scc { Operand::new(Operand::SCC, 1) } else { Operand::NONE }],
        literal: if facts.format == Format::Sopk { immediate } else { inst.literal },
        is_signed,
        width: if suffix.ends_with("64") { 64 } else { 32 },
        result: if on_exec { exec } else { result },
        copy: on_exec.then_some((result, member == "wrexec")),
    };
    Some(Box::new(move |machine, _| scalar.run(machine)))
}

impl Scalar {
    #[inline]
    fn evaluate(&self, [a, b, scc]: [u64; 3]) -> (u64, bool) {
        let operands = Operands { a, b, scc, width: self.width };
        let value = (self.semantics.0)(operands) & if self.result.words == 2 { u64::MAX } else { u32::MAX.into() };
        (value, if let Scc::From(condition) = self.semantics.1 { condition(operands) } else { value != 0 })
    }

    fn run(&self, machine: &mut Machine) -> Result<()> {
        let read = |source: Operand| {
            machine.scalar(source, Type::integer(32 * u32::from(source.words), self.is_signed), self.literal)
        };
        let inputs @ [a, b, c] = [read(self.sources[0])?, read(self.sources[1])?, read(self.sources[2])?];
        let (bits, condition) = self.evaluate([a.bits, b.bits, c.bits]);
        let (mut result, mut scc) = (Wide::new(bits), Word::new(condition.into()));
        if a.undefined | b.undefined | c.undefined != 0 {
            let tainted = (0..3).map(|at| u32::from(inputs[at].undefined != 0) << at).sum();
            let (mut differing, mut differed) = (0, false);
            for filling in fillings(tainted) {
                let other = self.evaluate([0, 1, 2].map(|at| inputs[at].filled(filling >> at & 1 != 0)));
                (differing, differed) = (differing | other.0 ^ bits, differed || other.1 != condition);
            }
            result.undefined = self.semantics.2.of_value(&inputs, differing);
            scc.undefined = self.semantics.2.of_flag(&inputs, differed).into();
        }
        if let Some((copy, of_new)) = self.copy {
            machine.wave.write(copy, if of_new { result } else { inputs[1] });
        }
        machine.wave.write(self.result, result);
        if !matches!(self.semantics.1, Scc::Kept) {
            machine.wave.scc = scc;
        }
        Ok(())
    }
}
