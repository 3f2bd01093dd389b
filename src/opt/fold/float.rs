//! Operations on floats. None of these rewrites changes a result unless the operation's marks allow it.

use crate::ir::{Gpu, Rounding};
use crate::opt::{Body, Builder, Format, Id, Marks, Node, Op};
use crate::short_float;
use crate::target::{Chip, Features};
use half::f16;

impl Body {
    /// The value of a float constant. A denormal has none, since the mode decides what it is.
    #[inline(always)]
    pub fn float_value(&self, format: Format, id: Id) -> Option<f64> {
        Self::value_of_bits(format, self.wide_constant(id)?)
    }

    fn value_of_bits(format: Format, bits: u64) -> Option<f64> {
        let (value, least) = match format {
            Format::V2F16 if bits >> 16 != bits & 0xffff => return None,
            Format::F16 | Format::V2F16 => (f16::from_bits(bits as u16).to_f64(), f16::MIN_POSITIVE.to_f64()),
            Format::BF16 => (f32::from_bits((bits as u32) << 16).into(), f32::MIN_POSITIVE.into()),
            Format::F32 => (f32::from_bits(bits as u32).into(), f32::MIN_POSITIVE.into()),
            _ => (f64::from_bits(bits), f64::MIN_POSITIVE),
        };
        (value == 0.0 || value.is_nan() || value.abs() >= least).then_some(value)
    }

    /// Whether it is this very constant; the two zeros differ.
    pub fn is_float(&self, format: Format, id: Id, value: f64) -> bool {
        self.float_value(format, id).is_some_and(|known| known.to_bits() == value.to_bits())
    }

    pub fn is_canonical(&self, chip: &Chip, format: Format, id: Id, depth: u32) -> bool {
        use Gpu::*;
        let node = &self[id];
        let all = |args: &[Id]| depth > 0 && args.iter().all(|&arg| self.is_canonical(chip, format, arg, depth - 1));
        match node.op {
            Op::Const | Op::Tuple => self.float_value(format, id).is_some_and(|value| !value.is_nan()),
            Op::Select => all(&node.args[1..]),
            Op::Widen => node.format.wider() == format,
            Op::Gpu(InterpP2) => format == Format::F32,
            _ if node.format != format => false,
            Op::FNeg | Op::FAbs => all(&node.args[..1]),
            Op::FMin | Op::FMax | Op::Clamp | Op::Gpu(FMed3) => chip.has(Features::MIN_MAX_FLUSH) || all(self.args(id)),
            Op::FAdd | Op::FMul | Op::Fma | Op::Canonicalize | Op::Narrow | Op::UToF | Op::SToF => true,
            Op::Floor | Op::Ceil | Op::Trunc | Op::Rint => true,
            Op::Gpu(op) => {
                matches!(op, Rcp | Rsq | Sqrt | Sin | Cos | Exp2 | Log | Fract | FMulLegacy | DivFixup | Ldexp)
            }
            _ => false,
        }
    }
}

impl Builder {
    /// The nearest constant of this format.
    pub fn float_constant(&mut self, format: Format, value: f64) -> Id {
        let half = || u64::from(short_float::half(value).to_bits());
        let bits = match format {
            Format::F16 => half(),
            Format::V2F16 => half() * 0x1_0001,
            Format::BF16 => short_float::bfloat(value).to_bits().into(),
            Format::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        self.constant_in(format, bits)
    }

    pub fn rounding(&self, format: Format) -> Rounding {
        if format == Format::F32 { self.float_mode.round_f32 } else { self.float_mode.round_f16_f64 }
    }

    /// A computed constant, if the hardware would round to the same one.
    pub fn rounded(&mut self, format: Format, value: f64) -> Option<Id> {
        if self.rounding(format) != Rounding::NearestEven || value.is_nan() {
            return None;
        }
        let id = self.float_constant(format, value);
        self.float_value(format, id).map(|_| id)
    }

    /// A float operation as it is, with the current marks.
    pub fn float_node(&mut self, op: Op, format: Format, args: &[Id]) -> Id {
        self.intern(Node::new(op, format, args).marks(self.marks))
    }

    pub fn fneg(&mut self, format: Format, a: Id) -> Id {
        self.change_sign(Op::FNeg, format, a)
    }

    pub fn fabs(&mut self, format: Format, a: Id) -> Id {
        self.change_sign(Op::FAbs, format, a)
    }

    fn change_sign(&mut self, op: Op, format: Format, a: Id) -> Id {
        if let Some(bits) = self.wide_constant(a) {
            let sign = u64::from(format.sign_mask()) << (32 * (format.words() - 1));
            return self.constant_in(format, if op == Op::FNeg { bits ^ sign } else { bits & !sign });
        }
        let inner = self[a];
        match (op, inner.op) {
            (Op::FNeg, Op::FNeg) if inner.format == format => inner.args[0],
            (Op::FAbs, Op::FNeg | Op::FAbs) if inner.format == format => self.fabs(format, inner.args[0]),
            _ => self.intern(Node::new(op, format, &[a])),
        }
    }

    pub fn fsub(&mut self, format: Format, a: Id, b: Id) -> Id {
        let negated = self.fneg(format, b);
        self.float(Op::FAdd, format, a, negated)
    }

    /// `FAdd`, `FMul`, `FMin` or `FMax`.
    pub fn float(&mut self, op: Op, format: Format, mut a: Id, mut b: Id) -> Id {
        let is_constant = |id| self.wide_constant(id).is_some();
        if !is_constant(b) && (is_constant(a) || a > b) {
            (a, b) = (b, a);
        }
        if op == Op::FMul {
            (a, b) = self.sign_to_constant(format, a, b);
        }
        let folded = self.float_value(format, b).and_then(|value| self.fold_float(op, format, a, value));
        let flushes = matches!(op, Op::FAdd | Op::FMul);
        folded.unwrap_or_else(|| {
            self.float_node(op, format, &[a, b].map(|id| if flushes { self.raw(format, id) } else { id }))
        })
    }

    /// The operand for an instruction that flushes denormals and quiets NaNs by itself.
    #[inline]
    pub(super) fn raw(&self, format: Format, id: Id) -> Id {
        self.matching(id, Op::Canonicalize, format).map_or(id, |args| args[0])
    }

    fn fold_float(&mut self, op: Op, format: Format, a: Id, b: f64) -> Option<Id> {
        // A double has more than twice the digits of the narrower formats, so rounding twice gives the same result.
        if let Some(a) = self.float_value(format, a) {
            return match op {
                Op::FAdd => self.rounded(format, a + b),
                Op::FMul => self.rounded(format, a * b),
                Op::FMin if a != b => self.rounded(format, a.min(b)),
                Op::FMax if a != b => self.rounded(format, a.max(b)),
                _ => None,
            };
        }
        let inner = self[a];
        let bounds =
            |op, value| inner.op == op && inner.format == format && self.is_float(format, inner.args[1], value);
        let to_nearest = [self.float_mode.round_f32, self.float_mode.round_f16_f64] == [Rounding::NearestEven; 2];
        match op {
            Op::FAdd if b == 0.0 && (b.is_sign_negative() && to_nearest || self.marks.contains(Marks::NSZ)) => Some(a),
            Op::FMul if b == 1.0 => Some(a),
            Op::FMul if b == -1.0 => Some(self.fneg(format, a)),
            Op::FMin if b == 1.0 && bounds(Op::FMax, 0.0) => Some(self.clamp(format, inner.args[0])),
            // In this order a NaN becomes 1.
            Op::FMax if b.to_bits() == 0 && bounds(Op::FMin, 1.0) && inner.marks.contains(Marks::NNAN) => {
                Some(self.clamp(format, inner.args[0]))
            }
            _ => None,
        }
    }

    pub fn fma(&mut self, format: Format, mut a: Id, mut b: Id, c: Id) -> Id {
        if self.wide_constant(a).is_some() {
            (a, b) = (b, a);
        }
        if self.float_value(format, b).is_some_and(|factor| factor.abs() == 1.0) {
            let product = self.float(Op::FMul, format, a, b);
            return self.marked(self.marks - Marks::CONTRACT, |builder| builder.float(Op::FAdd, format, product, c));
        }
        (a, b) = self.sign_to_constant(format, a, b);
        self.fold_fma(format, [a, b, c])
            .unwrap_or_else(|| self.float_node(Op::Fma, format, &[a, b, c].map(|id| self.raw(format, id))))
    }

    fn fold_fma(&mut self, format: Format, [a, b, c]: [Id; 3]) -> Option<Id> {
        let (a, b, c) = (self.float_value(format, a)?, self.float_value(format, b)?, self.float_value(format, c)?);
        match format {
            Format::F32 => self.rounded(format, (a as f32).mul_add(b as f32, c as f32).into()),
            Format::F64 => self.rounded(format, a.mul_add(b, c)),
            _ => None,
        }
    }

    /// `a * 2^exponent`.
    pub fn ldexp(&mut self, format: Format, a: Id, exponent: Id) -> Id {
        let folded = match (self.float_value(format, a), self.constant(exponent).map(|exponent| exponent as i32)) {
            (_, Some(0)) => Some(a),
            (Some(value), Some(exponent @ -1000..=1000)) => self.rounded(format, value * 2f64.powi(exponent)),
            _ => None,
        };
        folded.unwrap_or_else(|| self.float_node(Op::Gpu(Gpu::Ldexp), format, &[a, exponent]))
    }

    /// Moves a negation from one factor to a constant one, where it needs no modifier.
    fn sign_to_constant(&mut self, format: Format, a: Id, b: Id) -> (Id, Id) {
        match self.matching(a, Op::FNeg, format) {
            Some([inner, ..]) if self.wide_constant(b).is_some() => (inner, self.fneg(format, b)),
            _ => (a, b),
        }
    }

    pub fn clamp(&mut self, format: Format, a: Id) -> Id {
        match self.float_value(format, a) {
            Some(value) => self.float_constant(format, if value > 0.0 { value.min(1.0) } else { 0.0 }),
            None if self.matching(a, Op::Clamp, format).is_some() => a,
            None => self.float_node(Op::Clamp, format, &[a]),
        }
    }

    pub fn median(&mut self, format: Format, args: [Id; 3]) -> Id {
        let position = |value| args.iter().position(|&arg| self.is_float(format, arg, value));
        match (position(0.0), position(1.0)) {
            (Some(zero), Some(one)) => self.clamp(format, args[3 - zero - one]),
            _ => self.float_node(Op::Gpu(Gpu::FMed3), format, &args),
        }
    }

    /// Flushes a denormal if the mode says so, and quiets a NaN.
    pub fn canonicalize(&mut self, format: Format, mut a: Id) -> Id {
        // Flushing keeps the order of values, so once at the end is enough.
        if matches!(self[a].op, Op::FMin | Op::FMax) && !self.ieee && !self.chip.has(Features::MIN_MAX_FLUSH) {
            a = self.raw_extreme(format, a, 3);
        }
        if self.is_canonical(self.chip, format, a, 4) {
            return a;
        }
        self.float_node(Op::Canonicalize, format, &[a])
    }

    /// A nest of minima and maxima without the flushing of their operands.
    fn raw_extreme(&mut self, format: Format, id: Id, depth: u32) -> Id {
        match self[id] {
            Node { op: op @ (Op::FMin | Op::FMax), args: [x, y, _], marks, format: own, .. }
                if own == format && depth > 0 =>
            {
                let raw = [x, y].map(|operand| self.raw_extreme(format, operand, depth - 1));
                if raw == [x, y] { id } else { self.marked(marks, |this| this.float(op, format, raw[0], raw[1])) }
            }
            _ => self.raw(format, id),
        }
    }

    /// A conversion, or a rounding to an integral value.
    pub fn convert(&mut self, op: Op, format: Format, a: Id) -> Id {
        if let Some(folded) = self.fold_conversion(op, format, a) {
            return folded;
        }
        let (op, words) = match op {
            Op::SToF if self.fits_unsigned(a, 31) => (Op::UToF, format.words()),
            Op::Widen => (op, format.wider().words()),
            Op::FToU | Op::FToS => (op, 1),
            _ => (op, format.words()),
        };
        self.intern(Node::new(op, format, &[a]).words(words).marks(self.marks))
    }

    fn fold_conversion(&mut self, op: Op, format: Format, a: Id) -> Option<Id> {
        if let Op::UToF | Op::SToF = op {
            let value = |id| self.constant(id).map(|c| if op == Op::UToF { f64::from(c) } else { f64::from(c as i32) });
            if let Some([condition, yes, no]) = self.matching(a, Op::Select, Format::B32) {
                let (yes, no) = (value(yes)?, value(no)?);
                let (yes, no) = (self.rounded(format, yes)?, self.rounded(format, no)?);
                return Some(self.select(condition, yes, no));
            }
            return self.rounded(format, value(a)?);
        }
        if let (Op::FToU | Op::FToS, Some([inner, ..])) = (op, self.matching(a, Op::Trunc, format)) {
            return Some(self.convert(op, format, inner));
        }
        if let (Op::Narrow, Some([inner, ..])) = (op, self.matching(a, Op::Widen, format)) {
            return Some(inner);
        }
        let value = self.float_value(if op == Op::Narrow { format.wider() } else { format }, a)?;
        match op {
            Op::Widen => self.rounded(format.wider(), value),
            Op::Narrow => self.rounded(format, value),
            Op::FToU => Some(self.word_constant(value as u32)),
            Op::FToS => Some(self.word_constant(value as i32 as u32)),
            Op::Floor => self.rounded(format, value.floor()),
            Op::Ceil => self.rounded(format, value.ceil()),
            Op::Trunc => self.rounded(format, value.trunc()),
            _ => self.rounded(format, value.round_ties_even()),
        }
    }
}

impl Format {
    pub fn wider(self) -> Self {
        if self == Self::F16 { Self::F32 } else { Self::F64 }
    }
}
