//! Expressions of any type. Each has one exact result for all operands.

use super::{Classes, Generator, Spread};
use crate::interpreter::Format;
use amdgcn::Result;
use amdgcn::ir::{BinaryOp, CastOp, Flags, FloatPredicate, Gpu, IntPredicate, Intrinsic, Math, Type, Value};
use amdgcn::target::Features;

const INTEGERS: [(Classes, Type); 5] = [
    (Classes::empty(), Type::I32),
    (Classes::empty(), Type::I32),
    (Classes::NARROW, Type::I8),
    (Classes::NARROW, Type::I16),
    (Classes::WIDE, Type::I64),
];

const FLOATS: [(Classes, Type); 4] = [
    (Classes::FLOAT, Type::FLOAT),
    (Classes::FLOAT, Type::FLOAT),
    (Classes::HALF, Type::HALF),
    (Classes::DOUBLE, Type::DOUBLE),
];

/// The edges of inline constants, of 24-bit multiplies and of bit fields.
const AWKWARD_INTEGERS: [i64; 16] =
    [0, 1, -1, 2, -16, -17, 64, 65, 0xff, 0xff00, 0xffff, 0x8000, 0xff_ffff, 0x7fff_ffff, -0x8000_0000, 0x3f80_0000];

const ROUND_FLOATS: [f64; 12] = [0.0, -0.0, 0.5, -0.5, 1.0, 1.0, -1.0, 2.0, -2.0, 4.0, 3.0, 0.25];

impl Generator {
    fn type_from(&mut self, rows: &[(Classes, Type)]) -> Option<Type> {
        let allowed: Vec<_> = rows.iter().filter(|row| self.allows(row.0)).collect();
        let lanes = if self.allows(Classes::VECTORS) && self.one_in(3) { self.pick(&[2, 2, 3, 4]) } else { 0 };
        self.dice.choice(allowed).map(|row| row.1.with_lanes(lanes))
    }

    pub(super) fn int_type(&mut self) -> Type {
        self.type_from(&INTEGERS).unwrap_or(Type::I32)
    }

    pub(super) fn any_type(&mut self) -> Type {
        if self.one_in(3) { self.type_from(&FLOATS).unwrap_or(Type::I32) } else { self.int_type() }
    }

    pub(super) fn expression(&mut self, ty: Type, spread: Spread) -> Result<Value> {
        let depth = self.dice.u32(1..4);
        self.operand(ty, spread, depth)
    }

    /// An expression of at most `depth` operations on the way to any leaf.
    pub(super) fn operand(&mut self, ty: Type, spread: Spread, depth: u32) -> Result<Value> {
        if depth == 0 {
            return self.variable(ty, spread);
        }
        let mut node = Node { generator: self, ty, spread, depth: depth - 1 };
        match node.generator.dice.u32(..10) {
            0 => node.select(),
            1 => node.conversion(),
            2 if ty.is_vector() => node.shuffle(),
            _ if ty.element() == Type::I1 => node.truth(),
            _ if ty.is_float() => node.float(),
            3..6 if node.generator.allows(Classes::INTRINSICS) => node.integer_intrinsic(),
            6 if node.generator.allows(Classes::DIVISION) => node.division(),
            _ => node.integer(),
        }
    }

    /// The best of a few draws: a variable of that type, and as spread as it may be.
    fn variable(&mut self, ty: Type, spread: Spread) -> Result<Value> {
        let allowed: Vec<_> = self.variables.iter().copied().filter(|variable| variable.spread <= spread).collect();
        let draws = [(); 3].map(|()| self.pick(&allowed));
        let merit =
            |draw: usize| u8::from(self.b.type_of(draws[draw].value) == ty) + u8::from(draws[draw].spread == spread);
        let best = (0..draws.len()).max_by_key(|&draw| merit(draw)).unwrap_or(0);
        self.convert(draws[best].value, ty)
    }

    fn constant(&mut self, ty: Type) -> Result<Value> {
        if ty.is_vector() && self.dice.bool() {
            let elements = (0..ty.lanes()).map(|_| self.constant(ty.element())).collect::<Result<Vec<_>>>()?;
            return self.b.constant_elements(ty, &elements);
        }
        let bits = match self.dice.u32(..3) {
            0 if ty.is_float() => Format::of(ty).encode(f64::from(self.dice.i32(-999..999)) / 37.0),
            _ if ty.is_float() => Format::of(ty).encode(self.pick(&ROUND_FLOATS)),
            0 => self.dice.u64(..) >> self.dice.u32(..64),
            1 => self.pick(&AWKWARD_INTEGERS) as u64,
            _ => self.dice.u64(..33),
        };
        self.splat(ty, bits)
    }

    pub(super) fn real(&mut self, ty: Type, number: f64) -> Result<Value> {
        self.splat(ty, Format::of(ty).encode(number))
    }

    /// A value of type `to` that depends on `value`.
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.b.type_of(value);
        let are_words = !from.is_float() && !to.is_float() && from.element_bits() > 1 && to.element_bits() > 1;
        if from == to || from.bits() == to.bits() && are_words {
            return self.b.bitcast(value, to);
        }
        if from.lanes() != to.lanes() {
            return self.change_lanes(value, to);
        }
        match (from.is_float(), to.is_float()) {
            (false, false) => self.resize(value, to),
            (false, true) => self.float_of_integer(value, to),
            (true, false) => self.integer_of_float(value, to),
            (true, true) => {
                self.b.cast(if from.bits() < to.bits() { CastOp::FpExt } else { CastOp::FpTrunc }, value, to)
            }
        }
    }

    fn change_lanes(&mut self, value: Value, to: Type) -> Result<Value> {
        let lanes = self.b.type_of(value).element_count() as u32;
        let mut elements = Vec::new();
        for position in 0..to.element_count() {
            let element = self.b.element(value, self.dice.u32(..lanes))?;
            let mut element = self.convert(element, to.element())?;
            if position > 0 && lanes == 1 {
                let other = self.constant(to.element())?;
                element = self.b.binary(if to.is_float() { BinaryOp::FAdd } else { BinaryOp::Xor }, element, other)?;
            }
            elements.push(element);
        }
        self.b.gather(&elements)
    }

    fn resize(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.b.type_of(value);
        if from.bits() <= to.bits() {
            let op = self.pick(&[CastOp::ZExt, CastOp::SExt]);
            return if from == to { Ok(value) } else { self.b.cast(op, value, to) };
        }
        let shift = if to.element() == Type::I1 { self.dice.u32(..4) } else { self.pick(&[0, 0, to.element_bits()]) };
        let value = if shift == 0 { value } else { self.with_constant(BinaryOp::LShr, value, shift.into())? };
        self.b.cast(CastOp::Trunc, value, to)
    }

    fn float_of_integer(&mut self, value: Value, to: Type) -> Result<Value> {
        if self.one_in(4) {
            // With the exponent's top bit clear and its next set, it is neither a NaN nor a denormal.
            let (bits, top) = (self.resize(value, bits_of(to))?, 1u64 << (to.element_bits() - 2));
            let bits = self.with_constant(BinaryOp::And, bits, !top)?;
            let bits = self.with_constant(BinaryOp::Or, bits, top >> 1)?;
            return self.b.bitcast(bits, to);
        }
        // Large numbers would drown all others, and overflow a half.
        let is_cut = self.b.type_of(value).element_bits() > 8 && (to.element() == Type::HALF || !self.one_in(4));
        let value = if is_cut { self.with_constant(BinaryOp::And, value, 0xff)? } else { value };
        let op = self.pick(&[CastOp::SiToFp, CastOp::UiToFp]);
        self.b.cast(op, value, to)
    }

    fn integer_of_float(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.b.type_of(value);
        let zero = self.real(from, 0.0)?;
        if to.element() == Type::I1 {
            return self.b.fcmp(FloatPredicate::Ogt, value, zero);
        }
        match self.dice.u32(..3) {
            // The bits of a NaN, and often the sign of a zero, are open.
            0 => {
                let is_plain = self.b.fcmp(FloatPredicate::One, value, zero)?;
                let plain = self.b.select(is_plain, value, zero)?;
                let bits = self.b.bitcast(plain, bits_of(from))?;
                self.resize(bits, to)
            }
            1 if self.allows(Classes::INTRINSICS) => {
                let op = self.pick(&[Math::FpToSiSat, Math::FpToUiSat]);
                self.b.typed_intrinsic(op, to, &[value])
            }
            _ => {
                let (op, bound) =
                    (self.pick(&[CastOp::FpToSi, CastOp::FpToUi]), (1u64 << (to.element_bits() - 2)) as f64);
                let bound = if from.element() == Type::HALF { bound.min(1000.0) } else { bound };
                let (low, high) =
                    (self.real(from, if op == CastOp::FpToSi { -bound } else { 0.0 })?, self.real(from, bound)?);
                let clamped = self.b.clamp(value, low, high)?;
                self.b.cast(op, clamped, to)
            }
        }
    }

    /// An operation whose result the IR only bounds.
    pub(super) fn approximation(&mut self) -> Result<()> {
        let Some(ty) = self.type_from(&FLOATS[..1]).map(Type::element) else { return Ok(()) };
        let spread = self.any_spread();
        let [x, y, z] = Node { generator: self, ty, spread, depth: 1 }.operands()?;
        let value = match self.dice.u32(..4) {
            0 => self.b.intrinsic(Math::FMulAdd, &[x, y, z])?,
            1 => {
                let product = self.b.binary(BinaryOp::FMul, x, y)?;
                let op = self.pick(&[BinaryOp::FAdd, BinaryOp::FSub]);
                let sum = self.b.binary(op, product, z)?;
                [product, sum].into_iter().for_each(|value| self.b.add_flags(value, Flags::CONTRACT));
                sum
            }
            _ => {
                let unary: [Intrinsic; 7] = [
                    Gpu::Rcp.into(),
                    Gpu::Rsq.into(),
                    Gpu::Sqrt.into(),
                    Gpu::Exp2.into(),
                    Gpu::Log.into(),
                    Gpu::Fract.into(),
                    Math::Sqrt.into(),
                ];
                // The r600 triple has only one of the hardware's own.
                let op = if self.chip.vliw.is_some() {
                    self.pick(&[Gpu::Rsq.into(), Math::Sqrt.into()])
                } else {
                    self.pick(&unary)
                };
                self.b.intrinsic(op, &[x])?
            }
        };
        self.output(value)
    }
}

/// The integers that are as wide as these floats.
fn bits_of(ty: Type) -> Type {
    Type::int(ty.element_bits() as u16).with_lanes(ty.lanes())
}

/// One operation of an expression.
struct Node<'a> {
    generator: &'a mut Generator,
    ty: Type,
    spread: Spread,
    /// Of its operands.
    depth: u32,
}

impl Node<'_> {
    fn of_type(&mut self, ty: Type) -> Result<Value> {
        let depth = self.generator.dice.u32(..=self.depth);
        self.generator.operand(ty, self.spread, depth)
    }

    /// One of them is no constant, and as spread as the result may be.
    fn operands_of<const N: usize>(&mut self, ty: Type) -> Result<[Value; N]> {
        let mut operands = [self.of_type(ty)?; N];
        for operand in &mut operands[1..] {
            let g = &mut *self.generator;
            *operand = match g.dice.u32(..6) {
                0 | 1 => g.constant(ty)?,
                2 => g.variable(ty, self.spread.min(Spread::Uniform))?,
                _ => self.of_type(ty)?,
            };
        }
        if self.generator.one_in(3) {
            self.generator.dice.shuffle(&mut operands);
        }
        Ok(operands)
    }

    fn operands<const N: usize>(&mut self) -> Result<[Value; N]> {
        self.operands_of(self.ty)
    }

    fn select(&mut self) -> Result<Value> {
        let lanes = if self.generator.dice.bool() { self.ty.lanes() } else { 0 };
        let condition = self.generator.operand(Type::I1.with_lanes(lanes), self.spread, 1)?;
        let [yes, no] = self.operands()?;
        self.generator.b.select(condition, yes, no)
    }

    /// From another type; if that is a vector, perhaps through an element at a computed index.
    fn conversion(&mut self) -> Result<Value> {
        let from = self.generator.any_type();
        let mut value = self.of_type(from)?;
        let g = &mut *self.generator;
        if from.is_vector() && g.dice.bool() {
            let index = g.masked(self.spread, (1 << from.lanes().ilog2()) - 1)?;
            value = g.b.extract_element(value, index)?;
        }
        g.convert(value, self.ty)
    }

    fn shuffle(&mut self) -> Result<Value> {
        let ([first, second], lanes) = (self.operands()?, self.ty.lanes());
        if self.generator.dice.bool() {
            let element = self.of_type(self.ty.element())?;
            let index = self.generator.masked(self.spread, (1 << lanes.ilog2()) - 1)?;
            return self.generator.b.insert_element(first, element, index);
        }
        let g = &mut *self.generator;
        let mask: Vec<_> = (0..lanes).map(|_| g.b.i32(g.dice.u32(..2 * u32::from(lanes)))).collect();
        let mask = g.b.constant_elements(Type::I32.with_lanes(lanes), &mask)?;
        g.b.shuffle_vector(first, second, mask)
    }

    fn truth(&mut self) -> Result<Value> {
        let compared = self.generator.any_type().with_lanes(self.ty.lanes());
        let kind = self.generator.dice.u32(..5);
        let [x, y] = self.operands_of(if kind == 0 { self.ty } else { compared })?;
        let g = &mut *self.generator;
        if kind == 0 {
            let op = g.pick(&[BinaryOp::And, BinaryOp::Or, BinaryOp::Xor]);
            return g.b.binary(op, x, y);
        }
        if compared.is_float() {
            let predicate = g.pick(&FloatPredicate::ALL[1..15]);
            return g.b.fcmp(predicate, x, y);
        }
        let predicate = g.pick(IntPredicate::ALL);
        // Whole random numbers nearly always compare the same way; their low bits do not.
        if kind < 3 {
            let (mixed, bound) = (g.b.binary(BinaryOp::Add, x, y)?, g.dice.u64(1..3));
            let low = g.with_constant(BinaryOp::And, mixed, 3)?;
            return g.compare_with(predicate, low, bound);
        }
        g.b.icmp(predicate, x, y)
    }

    fn integer(&mut self) -> Result<Value> {
        use BinaryOp::*;
        let [x, y] = self.operands()?;
        let (g, bits) = (&mut *self.generator, u64::from(self.ty.element_bits()));
        let op = g.pick(&[Add, Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr]);
        if !matches!(op, Shl | LShr | AShr) {
            return g.b.binary(op, x, y);
        }
        let fixed = g.dice.u64(..bits);
        let amount = if g.dice.bool() { g.splat(self.ty, fixed)? } else { g.with_constant(And, y, bits - 1)? };
        g.b.binary(op, x, amount)
    }

    fn division(&mut self) -> Result<Value> {
        use BinaryOp::*;
        let [x, y] = self.operands()?;
        let g = &mut *self.generator;
        let (op, fixed) = (g.pick(&[UDiv, SDiv, URem, SRem]), g.pick(&[2, 3, 7, 8, 10, 100, -5i64 as u64]));
        if g.dice.bool() {
            return g.with_constant(op, x, fixed);
        }
        // With bit 1 set and bit 0 clear, the divisor is neither 0 nor -1.
        let divisor = g.with_constant(Or, y, 3)?;
        let divisor = g.with_constant(Xor, divisor, 1)?;
        g.b.binary(op, x, divisor)
    }

    fn integer_intrinsic(&mut self) -> Result<Value> {
        use Math::*;
        let [x, y] = self.operands()?;
        let kind = self.generator.dice.u32(..8);
        if kind == 0 {
            let (op, amount) = (self.generator.pick(&[Fshl, Fshr]), self.of_type(self.ty)?);
            return self.generator.b.intrinsic(op, &[x, y, amount]);
        }
        let (g, never_poison) = (&mut *self.generator, false);
        match kind {
            1 => {
                let op = g.pick(&[Ctpop, BitReverse, if self.ty.element_bits() > 8 { Bswap } else { Ctpop }]);
                g.b.intrinsic(op, &[x])
            }
            2 => {
                let (op, flag) = (g.pick(&[Abs, Ctlz, Cttz]), g.b.bool(never_poison));
                g.b.intrinsic(op, &[x, flag])
            }
            3 => {
                let op = g.pick(&[SAddOverflow, UAddOverflow, SSubOverflow, USubOverflow, SMulOverflow, UMulOverflow]);
                let pair = g.b.intrinsic(op, &[x, y])?;
                let (result, overflow) = (g.b.extract_value(pair, 0)?, g.b.extract_value(pair, 1)?);
                g.b.select(overflow, x, result)
            }
            4 if self.ty == Type::I32 && g.chip.vliw.is_none() => {
                let (op, offset, width) = (g.pick(&[Gpu::UBfe, Gpu::SBfe]), g.dice.u32(..16), g.dice.u32(1..17));
                let offset = if g.dice.bool() { g.b.i32(offset) } else { g.with_constant(BinaryOp::And, y, 15)? };
                let width = g.b.i32(width);
                g.b.intrinsic(op, &[x, offset, width])
            }
            _ => {
                let op = g.pick(&[SMin, SMax, UMin, UMax, SMin, UMax, SAddSat, UAddSat, SSubSat, USubSat]);
                g.b.intrinsic(op, &[x, y])
            }
        }
    }

    fn float(&mut self) -> Result<Value> {
        use Math::*;
        let kind = self.generator.dice.u32(..14);
        let can_fuse = self.ty.element() != Type::HALF || self.generator.chip_has(Features::ALU16);
        if kind == 0 && can_fuse {
            return self.operands::<3>().and_then(|operands| self.generator.b.intrinsic(Fma, &operands));
        }
        if (1..5).contains(&kind) {
            let ([x], g) = (self.operands()?, &mut *self.generator);
            let op = if g.allows(Classes::INTRINSICS) {
                g.pick(&[Fabs, Floor, Ceil, Trunc, Rint, Canonicalize])
            } else {
                Fabs
            };
            let (zero, one) = (g.real(self.ty, 0.0)?, g.real(self.ty, 1.0)?);
            return match kind {
                1 => g.b.fneg(x),
                2 => g.b.clamp(x, zero, one),
                _ => g.b.intrinsic(op, &[x]),
            };
        }
        let ([x, y], g) = (self.operands()?, &mut *self.generator);
        match kind {
            5 | 6 if g.chip_has(Features::FIXED_NAN_RULES) && g.dice.bool() => {
                g.b.intrinsic(if kind == 5 { Minimum } else { Maximum }, &[x, y])
            }
            5 => g.b.intrinsic(MinNum, &[x, y]),
            6 => g.b.intrinsic(MaxNum, &[x, y]),
            7 if g.allows(Classes::DIVISION) => {
                let (size, half) = (g.b.intrinsic(Fabs, &[y])?, g.real(self.ty, 0.5)?);
                let divisor = g.b.binary(BinaryOp::FAdd, size, half)?;
                g.b.binary(BinaryOp::FDiv, x, divisor)
            }
            _ => {
                let op = g.pick(&[BinaryOp::FAdd, BinaryOp::FSub, BinaryOp::FMul]);
                g.b.binary(op, x, y)
            }
        }
    }
}
