//! Dot products and matrix products.

use super::{Generator, Spread};
use amdgcn::Result;
use amdgcn::ir::{BinaryOp, Gpu, Type, Value};
use amdgcn::target::Features;

const DOTS: [(Gpu, Features); 9] = [
    (Gpu::UDot4, Features::DOT_PRODUCTS),
    (Gpu::UDot8, Features::DOT_PRODUCTS),
    (Gpu::FDot2, Features::DOT_PRODUCTS),
    (Gpu::SDot4, Features::DOT_PRODUCTS.union(Features::SIGNED_DOTS)),
    (Gpu::SuDot4, Features::WMMA),
    (Gpu::SuDot8, Features::WMMA),
    (Gpu::FDot2F16, Features::WMMA),
    (Gpu::FDot2Bf16, Features::WMMA),
    (Gpu::FDot2F32Bf16, Features::WMMA),
];

/// Each with the type in which it takes its factors, their bits, and the type of its sums.
const MATRIX_PRODUCTS: [(Gpu, Type, u32, Type); 6] = [
    (Gpu::WmmaF32F16, Type::HALF, 16, Type::FLOAT),
    (Gpu::WmmaF32Bf16, Type::I16, 16, Type::FLOAT),
    (Gpu::WmmaF16, Type::HALF, 16, Type::HALF),
    (Gpu::WmmaBf16, Type::I16, 16, Type::I16),
    (Gpu::WmmaIu8, Type::I32, 8, Type::I32),
    (Gpu::WmmaIu4, Type::I32, 4, Type::I32),
];

impl Generator {
    /// So many words that depend on `seed`, as elements of a type. Unless that is `i32`, they are of a moderate size
    /// as floats of any format.
    fn packed(&mut self, seed: Value, words: u32, element: Type) -> Result<Value> {
        let word = |_| {
            let factor = self.dice.u64(..) | 1;
            let word = self.with_constant(BinaryOp::Mul, seed, factor)?;
            if element == Type::I32 {
                return Ok(word);
            }
            let word = self.with_constant(BinaryOp::And, word, 0x83ff_83ff)?;
            self.with_constant(BinaryOp::Or, word, 0x3c00_3c00)
        };
        let all = (0..words).map(word).collect::<Result<Vec<_>>>().and_then(|words| self.b.gather(&words))?;
        let count = 32 * words / element.bits();
        self.b.bitcast(all, element.with_lanes(if count == 1 { 0 } else { count as u8 }))
    }

    pub(super) fn dot_product(&mut self) -> Result<()> {
        let dots: Vec<_> = DOTS.into_iter().filter(|dot| self.chip_has(dot.1)).collect();
        let Some((op, _)) = self.dice.choice(dots) else { return Ok(()) };
        let (factor, sum) = match op {
            Gpu::FDot2 => (Type::HALF, Type::FLOAT),
            Gpu::FDot2F16 => (Type::HALF, Type::HALF),
            Gpu::FDot2Bf16 => (Type::I16, Type::I16),
            Gpu::FDot2F32Bf16 => (Type::I16, Type::FLOAT),
            _ => (Type::I32, Type::I32),
        };
        let mut word = |element| {
            let spread = self.any_spread();
            self.operand(Type::I32, spread, 1).and_then(|seed| self.packed(seed, 1, element))
        };
        let (mut a, mut b, c) = (word(factor)?, word(factor)?, word(sum)?);
        let mut c = self.b.element(c, 0)?;
        for operand in [&mut a, &mut b, &mut c] {
            let ty = self.b.type_of(*operand);
            if ty.element() == Type::I16 {
                *operand = self.b.bitcast(*operand, Type::BFLOAT.with_lanes(ty.lanes()))?;
            }
        }
        let [a_is_signed, b_is_signed, saturate] = [(); 3].map(|()| self.b.bool(self.dice.bool()));
        let no = self.b.bool(false);
        let result = match op {
            Gpu::SuDot4 | Gpu::SuDot8 => self.b.intrinsic(op, &[a_is_signed, a, b_is_signed, b, c, saturate]),
            Gpu::FDot2F16 | Gpu::FDot2Bf16 => self.b.intrinsic(op, &[a, b, c]),
            _ => self.b.intrinsic(op, &[a, b, c, if sum == Type::I32 { saturate } else { no }]),
        }?;
        let result = self.b.bitcast(result, sum)?;
        if sum == Type::I32 { self.keep(result, Spread::Divergent) } else { self.output(result) }
    }

    /// One product, or a few of which each adds to the last.
    pub(super) fn matrix_product(&mut self) -> Result<()> {
        if !self.chip_has(Features::WMMA) || !self.has_all_lanes() {
            return Ok(());
        }
        let (op, factor, factor_bits, sum) = self.pick(&MATRIX_PRODUCTS);
        let (is_spread, per_lane) = (self.chip_has(Features::WMMA_SPREAD), 256 / self.resources.wave.lanes());
        // On gfx11 every 16 lanes hold the whole of each factor, and a 16-bit sum has a word to itself.
        let factor_words = (if is_spread { per_lane } else { 16 } * factor_bits).div_ceil(32);
        let sum_words = if is_spread { per_lane * sum.bits() / 32 } else { per_lane };
        let row = self.with_constant(BinaryOp::And, self.resources.thread, if is_spread { 63 } else { 15 })?;
        let is_high = !is_spread && self.dice.bool();
        let high = self.b.bool(is_high);
        let mut total =
            self.operand(Type::I32, Spread::Divergent, 1).and_then(|seed| self.packed(seed, sum_words, sum))?;
        for _ in 0..self.dice.u32(1..4) {
            let seed =
                self.operand(Type::I32, Spread::Invariant, 0).and_then(|x| self.b.binary(BinaryOp::Add, x, row))?;
            let (a, b) = (self.packed(seed, factor_words, factor)?, self.packed(seed, factor_words, factor)?);
            // Where sums lie as factors do, one can be the next factor.
            let is_chained = is_spread && sum.bits() == 16 && self.one_in(3);
            let b = if is_chained { total } else { b };
            let [a_is_signed, b_is_signed, saturate] = [(); 3].map(|()| self.b.bool(self.dice.bool()));
            total = match sum {
                Type::FLOAT => self.b.intrinsic(op, &[a, b, total]),
                Type::I32 => self.b.intrinsic(op, &[a_is_signed, a, b_is_signed, b, total, saturate]),
                _ => self.b.intrinsic(op, &[a, b, total, high]),
            }?;
        }
        let step = self.b.type_of(total).element_count() as u32 / per_lane;
        for _ in 0..2 {
            let index = step * self.dice.u32(..per_lane) + u32::from(is_high && step == 2);
            self.b.element(total, index).and_then(|element| self.output(element))?;
        }
        Ok(())
    }
}
