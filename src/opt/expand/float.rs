//! Floats of any format.

use super::unsupported;
use crate::Result;
use crate::ir::{BinaryOp, Flags, FloatPredicate, Gpu, IntPredicate, Math, Rounding};
use crate::opt::{Builder, Format, Id, Marks, Node, Op};
use crate::target::{Features, Hazards};

/// Classes of values, as `llvm.is.fpclass` and the hardware number them.
pub(super) mod class {
    pub const ZERO: u32 = 0b11 << 5;
    pub const PLUS_INFINITY: u32 = 1 << 9;
    pub const ALL: u32 = (1 << 10) - 1;
}

impl Builder {
    /// Whether the chip computes in this format. If not, f32 stands in for it.
    #[inline]
    pub(super) fn computes(&self, format: Format) -> bool {
        match format {
            Format::F16 => self.chip.has(Features::ALU16),
            _ => format != Format::BF16,
        }
    }

    pub(super) fn flushes(&self, format: Format) -> bool {
        if matches!(format, Format::F32 | Format::BF16) {
            self.float_mode.flush_f32
        } else {
            self.float_mode.flush_f16_f64
        }
    }

    pub(super) fn rounds_to_nearest(&self, format: Format) -> bool {
        self.rounding(format) == Rounding::NearestEven
    }

    /// Whether an f32 value is known to be neither tiny nor huge, unless it is zero or infinite.
    pub(super) fn is_moderate(&self, x: Id) -> bool {
        matches!((self[x].op, self[x].format), (Op::Widen, Format::F16) | (Op::UToF | Op::SToF, Format::F32))
    }

    /// Builds an operation from floats to a float, through f32 if the chip lacks the format.
    #[inline]
    pub(super) fn in_format<const N: usize>(
        &mut self,
        format: Format,
        args: [Id; N],
        build: impl FnOnce(&mut Self, Format, [Id; N]) -> Id,
    ) -> Id {
        if self.computes(format) {
            return build(self, format, args);
        }
        self.in_single(format, args, |b, args| build(b, Format::F32, args))
    }

    /// Builds an operation in f32. That has over twice the digits of a 16-bit format, so a sum, product, quotient or
    /// root comes out as if it were rounded once.
    pub(super) fn in_single<const N: usize>(
        &mut self,
        format: Format,
        args: [Id; N],
        build: impl FnOnce(&mut Self, [Id; N]) -> Id,
    ) -> Id {
        let args = args.map(|arg| self.extend_float(format, Format::F32, arg));
        let result = build(self, args);
        self.narrow_single(format, result)
    }

    /// One of the hardware's own operations.
    pub(super) fn instruction(&mut self, op: Gpu, format: Format, args: &[Id]) -> Id {
        self.float_node(Op::Gpu(op), format, args)
    }

    pub(super) fn float_by(&mut self, op: Op, format: Format, a: Id, b: f64) -> Id {
        let b = self.float_constant(format, b);
        self.float(op, format, a, b)
    }

    pub(super) fn fcmp_with(&mut self, predicate: FloatPredicate, format: Format, a: Id, b: f64) -> Id {
        let b = self.float_constant(format, b);
        self.fcmp(predicate, format, a, b)
    }

    /// `c - a * b`, rounded once.
    pub(super) fn residual(&mut self, format: Format, a: Id, b: Id, c: Id) -> Id {
        let negated = self.fneg(format, a);
        self.fma(format, negated, b, c)
    }

    /// `x`, or the result of an operation on it and a constant.
    pub(super) fn changed_if(&mut self, condition: Id, op: Op, x: Id, operand: f64) -> Id {
        if condition == Id::FALSE {
            return x;
        }
        let changed = self.float_by(op, Format::F32, x, operand);
        self.select(condition, changed, x)
    }

    #[inline]
    pub fn float_binary(&mut self, op: BinaryOp, format: Format, a: Id, b: Id, flags: Flags) -> Id {
        match op {
            BinaryOp::FAdd => self.in_format(format, [a, b], |b, format, [x, y]| b.float(Op::FAdd, format, x, y)),
            BinaryOp::FSub => self.in_format(format, [a, b], |b, format, [x, y]| b.fsub(format, x, y)),
            BinaryOp::FMul => self.in_format(format, [a, b], |b, format, [x, y]| b.float(Op::FMul, format, x, y)),
            BinaryOp::FDiv => self.float_division(format, a, b, flags),
            _ => self.marked(Marks::empty(), |this| this.float_remainder(format, [a, b])),
        }
    }

    pub fn float_compare(&mut self, predicate: FloatPredicate, format: Format, a: Id, b: Id) -> Id {
        if self.computes(format) {
            return self.fcmp(predicate, format, a, b);
        }
        let [a, b] = [a, b].map(|arg| self.extend_float(format, Format::F32, arg));
        self.fcmp(predicate, Format::F32, a, b)
    }

    /// An intrinsic from floats of one format to another such float, or to a boolean.
    #[inline]
    pub fn float_math(&mut self, op: Math, format: Format, args: [Id; 3], flags: Flags) -> Result<Id> {
        match self.single_step(op, format, args) {
            Some(result) => Ok(result),
            None => self.marked(Marks::empty(), |this| this.float_sequence(op, format, args, flags)),
        }
    }

    /// The intrinsics that are about one instruction, to which the current marks apply.
    #[inline]
    pub fn single_step(&mut self, op: Math, format: Format, [a, b, c]: [Id; 3]) -> Option<Id> {
        Some(match op {
            Math::Fabs => self.fabs(format.for_sign(), a),
            Math::Canonicalize => self.in_format(format, [a], |b, format, [x]| b.canonicalize(format, x)),
            Math::Fma if self.computes(format) => self.fma(format, a, b, c),
            Math::FMulAdd => self.marked(self.marks | Marks::CONTRACT, |this| {
                let product = this.float_binary(BinaryOp::FMul, format, a, b, Flags::empty());
                this.float_binary(BinaryOp::FAdd, format, product, c, Flags::empty())
            }),
            Math::MinNum => self.min_or_max(Op::FMin, format, [a, b]),
            Math::MaxNum => self.min_or_max(Op::FMax, format, [a, b]),
            Math::Minimum => self.min_or_max_or_nan(Op::FMin, format, [a, b]),
            Math::Maximum => self.min_or_max_or_nan(Op::FMax, format, [a, b]),
            _ => return None,
        })
    }

    /// These take several steps, for which the promises about the whole do not hold.
    fn float_sequence(&mut self, op: Math, format: Format, args: [Id; 3], flags: Flags) -> Result<Id> {
        let [a, b, _] = args;
        let integral = |this: &mut Self, op| this.in_format(format, [a], |b, format, [x]| b.integral(op, format, x));
        Ok(match op {
            Math::Copysign => self.copy_sign(format, a, b),
            Math::IsFpClass => self.is_in_class(format, a, b),
            Math::Fma => self.fma_in_wider(format, args),
            Math::Sqrt => self.square_root(format, a, flags),
            Math::Floor => integral(self, Op::Floor),
            Math::Ceil => integral(self, Op::Ceil),
            Math::Trunc => integral(self, Op::Trunc),
            Math::Rint | Math::NearbyInt | Math::RoundEven => integral(self, Op::Rint),
            Math::Round => self.in_format(format, [a], |b, format, [x]| b.round_half_away(format, x)),
            _ => self.transcendental(op, format, [a, b], flags).ok_or_else(|| unsupported(op, format))?,
        })
    }

    fn min_or_max(&mut self, op: Op, format: Format, args: [Id; 2]) -> Id {
        self.in_format(format, args, |b, format, args| {
            // In IEEE mode a signalling NaN would win over the other operand.
            let quiets = b.ieee && !b.marks.contains(Marks::NNAN);
            let [x, y] = args.map(|arg| if quiets { b.canonicalize(format, arg) } else { arg });
            b.float(op, format, x, y)
        })
    }

    fn min_or_max_or_nan(&mut self, op: Op, format: Format, args: [Id; 2]) -> Id {
        self.in_format(format, args, |b, format, [x, y]| {
            let (chosen, nan) = (b.float(op, format, x, y), b.float_constant(format, f64::NAN));
            let has_nan =
                if b.marks.contains(Marks::NNAN) { Id::FALSE } else { b.fcmp(FloatPredicate::Uno, format, x, y) };
            // The top word of a quiet NaN makes one of any value.
            let nan = b.with_top_word(chosen, b.top_word(nan));
            b.select(has_nan, nan, chosen)
        })
    }

    pub(super) fn copy_sign(&mut self, format: Format, magnitude: Id, sign: Id) -> Id {
        let (format, sign) = (format.for_sign(), self.top_word(sign));
        if let Some(sign) = self.constant(sign) {
            let positive = self.fabs(format, magnitude);
            return if sign & format.sign_mask() == 0 { positive } else { self.fneg(format, positive) };
        }
        let top = self.blend(!format.sign_mask(), self.top_word(magnitude), sign);
        self.with_top_word(magnitude, top)
    }

    pub(super) fn is_in_class(&mut self, format: Format, x: Id, classes: Id) -> Id {
        if let Some(trivial @ (0 | class::ALL)) = self.constant(classes).map(|classes| classes & class::ALL) {
            return Self::boolean(trivial != 0);
        }
        let (format, x) = match format {
            _ if self.computes(format) => (format, x),
            Format::BF16 => (Format::F32, self.int_by(Op::Shl, x, 16)),
            _ => (Format::F32, self.single_of_same_class(x)),
        };
        self.intern(Node::new(Op::Gpu(Gpu::Class), format, &[x, classes]).words(0))
    }

    /// A conversion would make a half's denormals normal and its NaNs quiet, so the fields are moved instead.
    fn single_of_same_class(&mut self, half: Id) -> Id {
        const ADDED_EXPONENT_BITS: u32 = 0x7000_0000;
        let (extended, exponent) = (self.extend(half, 16, true), self.extract(half, 10, 5, false));
        let (moved, is_special) = (self.int_by(Op::Shl, extended, 13), self.icmp_with(IntPredicate::Eq, exponent, 31));
        let added = self.fill(is_special, 1, true);
        self.blend(!ADDED_EXPONENT_BITS, moved, added)
    }

    /// `x * 2^exponent`, for a signed exponent of `bits`.
    pub fn load_exponent(&mut self, format: Format, x: Id, exponent: Id, bits: u32) -> Id {
        self.in_format(format, [x], |b, format, [x]| {
            let exponent = b.contain(exponent, bits, true);
            let exponent = b.clamp_signed(exponent, if format == Format::F16 { 16 } else { 32 });
            b.ldexp(format, x, b.word(exponent, 0))
        })
    }

    pub(super) fn ldexp_by(&mut self, format: Format, x: Id, exponent: i32) -> Id {
        let exponent = self.word_constant(exponent as u32);
        self.ldexp(format, x, exponent)
    }

    /// A fraction from 0.5 up to 1, and its exponent in a word. Zeros, infinities and NaNs stay as they are.
    pub fn split_float(&mut self, format: Format, x: Id) -> [Id; 2] {
        let mut exponent = Id::UNDEF;
        let fraction = self.in_format(format, [x], |b, format, [x]| {
            let parts = b.frexp(format, x);
            exponent = parts[1];
            if !b.chip.suffers(Hazards::DOUBLE_HELPERS) {
                return parts[0];
            }
            let magnitude = b.fabs(format, x);
            let is_finite = b.fcmp_with(FloatPredicate::Olt, format, magnitude, f64::INFINITY);
            exponent = b.select(is_finite, exponent, Id::ZERO);
            b.select(is_finite, parts[0], x)
        });
        [fraction, exponent]
    }

    /// The bare instructions, which gfx6 has only for finite values.
    pub(super) fn frexp(&mut self, format: Format, x: Id) -> [Id; 2] {
        if let Some(value) = self.float_value(format, x).filter(|value| value.is_normal()) {
            let exponent = (value.abs().to_bits() >> 52) as i64 - 1022;
            let fraction = f64::from_bits(value.to_bits().wrapping_sub((exponent << 52) as u64));
            return [self.float_constant(format, fraction), self.word_constant(exponent as u32)];
        }
        let exponent = self.intern(Node::new(Op::Gpu(Gpu::FrexpExp), format, &[x]).words(1));
        let exponent = self.extend(exponent, if format == Format::F16 { 16 } else { 32 }, true);
        [self.instruction(Gpu::FrexpMant, format, &[x]), exponent]
    }

    /// A fused multiply-add of a 16-bit format that the chip lacks. The product is exact in the wider format, and the
    /// sum is rounded to odd with the help of its exact error (Knuth's two-sum), so only the last rounding counts.
    fn fma_in_wider(&mut self, format: Format, args: [Id; 3]) -> Id {
        let wide = if format == Format::F16 { Format::F32 } else { Format::F64 };
        let [a, b, c] = args.map(|arg| self.extend_float(format, wide, arg));
        let product = self.float(Op::FMul, wide, a, b);
        let sum = self.float(Op::FAdd, wide, product, c);
        let share_of_c = self.fsub(wide, sum, product);
        let share_of_product = self.fsub(wide, sum, share_of_c);
        let lost = [(product, share_of_product), (c, share_of_c)].map(|(term, share)| self.fsub(wide, term, share));
        let error = self.float(Op::FAdd, wide, lost[0], lost[1]);
        let outwards = self.float(Op::FMul, wide, error, sum);
        let [is_inexact, overshoots] =
            [FloatPredicate::One, FloatPredicate::Olt].map(|predicate| self.fcmp_with(predicate, wide, outwards, 0.0));
        let odd = self.made_odd(sum, is_inexact, overshoots);
        self.narrow_float(wide, format, odd)
    }
}

impl Format {
    /// The format whose sign operations serve for this one.
    pub fn for_sign(self) -> Self {
        if self == Self::BF16 { Self::F16 } else { self }
    }
}
