//! Floats of any format.

use crate::ir::{BinaryOp, CastOp, Flags, FloatPredicate, Gpu, Math, Type};
use crate::opt::{Builder, Format, Id, Marks, Op};
use crate::target::Features;
use crate::{Error, Result};

impl Builder {
    /// Whether the chip computes in this format. If not, f32 stands in for it.
    fn computes(&self, format: Format) -> bool {
        format != Format::F16 || self.chip.has(Features::ALU16)
    }

    /// Builds an operation from floats to a float, through f32 if the chip lacks the format.
    #[inline]
    pub fn in_format<const N: usize>(
        &mut self,
        format: Format,
        args: [Id; N],
        build: impl FnOnce(&mut Self, Format, [Id; N]) -> Id,
    ) -> Id {
        if self.computes(format) {
            return build(self, format, args);
        }
        let args = args.map(|arg| self.convert(Op::Widen, format, arg));
        let result = build(self, Format::F32, args);
        self.convert(Op::Narrow, format, result)
    }

    #[inline]
    pub fn float_binary(&mut self, op: BinaryOp, format: Format, a: Id, b: Id, _flags: Flags) -> Result<Id> {
        Ok(match op {
            BinaryOp::FAdd => self.in_format(format, [a, b], |b, format, [x, y]| b.float(Op::FAdd, format, x, y)),
            BinaryOp::FSub => self.in_format(format, [a, b], |b, format, [x, y]| b.fsub(format, x, y)),
            BinaryOp::FMul => self.in_format(format, [a, b], |b, format, [x, y]| b.float(Op::FMul, format, x, y)),
            _ => return Err(Error::unsupported("float division is not supported")),
        })
    }

    pub fn float_compare(&mut self, predicate: FloatPredicate, format: Format, a: Id, b: Id) -> Id {
        if self.computes(format) {
            return self.fcmp(predicate, format, a, b);
        }
        let [a, b] = [a, b].map(|arg| self.convert(Op::Widen, format, arg));
        self.fcmp(predicate, Format::F32, a, b)
    }

    /// Any cast from or to a float type but a bitcast.
    #[inline]
    pub fn float_cast(&mut self, op: CastOp, from: Type, to: Type, a: Id) -> Result<Id> {
        let unsupported = || Error::unsupported(format!("{op:?} from {from:?} to {to:?} is not supported"));
        let signed = matches!(op, CastOp::SiToFp | CastOp::FpToSi);
        Ok(match op {
            CastOp::FpExt => {
                let (mut format, mut value) = (Format::of_float(from)?, a);
                while format != Format::of_float(to)? {
                    (value, format) = (self.convert(Op::Widen, format, value), format.wider());
                }
                value
            }
            CastOp::FpTrunc if Format::of_float(to)?.wider() == Format::of_float(from)? => {
                self.convert(Op::Narrow, Format::of_float(to)?, a)
            }
            CastOp::UiToFp | CastOp::SiToFp if from.element_bits() <= 32 => {
                let (word, op) = (self.fill(a, from.element_bits(), signed), if signed { Op::SToF } else { Op::UToF });
                match Format::of_float(to)? {
                    // An integer that f32 rounds is too large for f16 either way.
                    Format::F16 => {
                        let single = self.convert(op, Format::F32, word);
                        self.convert(Op::Narrow, Format::F16, single)
                    }
                    format => self.convert(op, format, word),
                }
            }
            CastOp::FpToUi | CastOp::FpToSi if to.element_bits() <= 32 => {
                let (format, value) = match Format::of_float(from)? {
                    Format::F16 => (Format::F32, self.convert(Op::Widen, Format::F16, a)),
                    format => (format, a),
                };
                let word = self.convert(if signed { Op::FToS } else { Op::FToU }, format, value);
                self.resize(word, 32, to.element_bits(), false)
            }
            _ => return Err(unsupported()),
        })
    }

    /// A float intrinsic with one result. `format` is that of its first operand.
    #[inline]
    pub fn float_math(&mut self, op: Math, format: Format, args: &[Id], flags: Flags) -> Result<Id> {
        let a = args[0];
        let rounding = |b: &mut Self, op| b.in_format(format, [a], |b, format, [x]| b.convert(op, format, x));
        let hardware =
            |b: &mut Self, op| b.in_format(format, [a], |b, format, x| b.float_node(Op::Gpu(op), format, &x));
        let flushes = format == Format::F16 || format == Format::F32 && self.float_mode.flush_f32;
        Ok(match op {
            Math::Fabs => self.fabs(format, a),
            Math::Canonicalize => self.in_format(format, [a], |b, format, [x]| b.canonicalize(format, x)),
            Math::Fma => self.in_format(format, [a, args[1], args[2]], |b, format, [x, y, z]| b.fma(format, x, y, z)),
            Math::FMulAdd => self.marked(self.marks | Marks::CONTRACT, |b| {
                let product = b.float_binary(BinaryOp::FMul, format, a, args[1], flags)?;
                b.float_binary(BinaryOp::FAdd, format, product, args[2], flags)
            })?,
            Math::MinNum => self.min_or_max(Op::FMin, format, [a, args[1]]),
            Math::MaxNum => self.min_or_max(Op::FMax, format, [a, args[1]]),
            Math::Floor if format != Format::F64 => rounding(self, Op::Floor),
            Math::Ceil if format != Format::F64 => rounding(self, Op::Ceil),
            Math::Trunc if format != Format::F64 => rounding(self, Op::Trunc),
            Math::Rint | Math::NearbyInt | Math::RoundEven if format != Format::F64 => rounding(self, Op::Rint),
            Math::Exp2 if flushes => hardware(self, Gpu::Exp2),
            Math::Log2 if flushes => hardware(self, Gpu::Log),
            Math::Sqrt if flushes && flags.intersects(Flags::ULP_1 | Flags::AFN) => hardware(self, Gpu::Sqrt),
            Math::Sqrt if format == Format::F32 => self.exact_sqrt_f32(a),
            Math::Ldexp if format == Format::F32 => self.float_node(Op::Gpu(Gpu::Ldexp), format, args),
            _ => return Err(Error::unsupported(format!("{op:?} of {format:?} is not supported"))),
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

    /// An `llvm.amdgcn` intrinsic that computes a value from its operands alone. `ty` is its first operand's type.
    pub fn hardware_math(&mut self, op: Gpu, ty: Type, result: Type, args: &[Id]) -> Result<Id> {
        let format = if ty.is_float() && !ty.is_vector() { Format::of_float(ty)? } else { Format::B32 };
        Ok(match op {
            Gpu::UBfe | Gpu::SBfe if ty == Type::I32 => self.bit_field(args[0], args[1], args[2], op == Gpu::SBfe),
            Gpu::FMed3 => self.in_format(format, [args[0], args[1], args[2]], Self::median),
            _ if ty == Type::I64 || !self.computes(format) || result.bits() == 0 || op == Gpu::FDivFast => {
                return Err(Error::unsupported(format!("{op:?} of {ty:?} is not supported")));
            }
            _ => {
                let node = self.node_with(Op::Gpu(op), format, args).marks(self.marks);
                self.intern(node.words(if result == Type::I1 { 0 } else { result.bits().div_ceil(32) as u8 }))
            }
        })
    }
}
