//! Matrix products across a wave, and the dot products that came with them.

use super::Selector;
use super::stage::{flagged, row};
use super::vector::Source;
use crate::Error;
use crate::gcn::machine::{Arg, ArgFlags, Traits};
use crate::ir::{Gpu, Intrinsic};
use crate::isa::{Field, Modifiers, Op::*};
use crate::opt::{Id, Node};
use crate::target::Features;

/// The elements of a tile, and the lanes over which a factor lies if it is repeated.
const TILE: u32 = 16 * 16;
const ROW_LANES: u32 = 16;
const ALL_HIGH_HALVES: u32 = 0b111;
/// The bit of `op_sel` by which a 16-bit sum lies in the high halves of its registers.
const HIGH_SUM: u32 = 0b100;

fn signs(a: Id, b: Id) -> Modifiers {
    Modifiers::NONE.with(Field::NEG, u32::from(a == Id::TRUE) | u32::from(b == Id::TRUE) << 1)
}

impl Selector<'_> {
    pub(super) fn matrix_product(&mut self, id: Id, node: &Node, intrinsic: Gpu) {
        let (op, factor_bits, sum_bits) = match intrinsic {
            Gpu::WmmaF32F16 => (v_wmma_f32_16x16x16_f16, 16, 32),
            Gpu::WmmaF32Bf16 => (v_wmma_f32_16x16x16_bf16, 16, 32),
            Gpu::WmmaF16 => (v_wmma_f16_16x16x16_f16, 16, 16),
            Gpu::WmmaBf16 => (v_wmma_bf16_16x16x16_bf16, 16, 16),
            Gpu::WmmaIu8 => (v_wmma_i32_16x16x16_iu8, 8, 32),
            _ => (v_wmma_i32_16x16x16_iu4, 4, 32),
        };
        let ([a, b, c], modifiers) = match *self.body.args(id) {
            [a_sign, a, b_sign, b, c, clamp] => {
                ([a, b, c], signs(a_sign, b_sign).with_flag(Field::CLAMP, clamp == Id::TRUE))
            }
            [a, b, c, Id::TRUE] => ([a, b, c], Modifiers::NONE.with(Field::OP_SEL, HIGH_SUM)),
            [a, b, c, ..] => ([a, b, c], Modifiers::NONE),
            _ => return,
        };
        let (is_spread, lanes) = (self.chip.has(Features::WMMA_SPREAD), self.wave.lanes());
        if !self.chip.has(Features::WMMA) || is_spread && modifiers.has(Field::OP_SEL) {
            return self.lacks(node);
        }
        let words = |bits: u32, lanes: u32| (TILE * bits / lanes).div_ceil(32) as u8;
        let expected = if is_spread {
            [words(factor_bits, lanes), words(sum_bits, lanes)]
        } else {
            [words(factor_bits, ROW_LANES), words(32, lanes)]
        };
        if [self.body[a].words, node.words] != expected {
            let (name, chip, [factor, sum]) = (Intrinsic::Gpu(intrinsic), self.chip.name, expected);
            return self.fail(Error::invalid(format!(
                "in wave{lanes} on {chip}, {name} takes factors of {factor} words and a sum of {sum}"
            )));
        }
        // The result may take the sum's registers, but none of a factor's.
        let is_zero = self.word_ids(c).iter().all(|&word| word == Id::ZERO);
        let (sum, flag) = if is_zero {
            (row(Arg::ZERO, node.words.into()), ArgFlags::EARLY)
        } else {
            (flagged(self.wide_vgprs(c), ArgFlags::TIED), ArgFlags::TIED)
        };
        let (a, b, result) = (self.wide_vgprs(a), self.wide_vgprs(b), flagged(self.result(id), flag));
        let traits = if self.in_whole_quads { Traits::ORDERED } else { Traits::empty() };
        self.emit(op, &[&result], &[&a, &b, &sum])
            .add(traits)
            .set(modifiers.with(Field::OP_SEL_HI, ALL_HIGH_HALVES), 0);
    }

    pub(super) fn dot_product(&mut self, id: Id, node: &Node, intrinsic: Gpu) {
        let packed = |modifiers: Modifiers, clamp| {
            modifiers.with(Field::OP_SEL_HI, ALL_HIGH_HALVES).with_flag(Field::CLAMP, clamp == Id::TRUE)
        };
        let (op, sources, modifiers) = match (intrinsic, self.body.args(id)) {
            (_, &[a_sign, a, b_sign, b, c, clamp]) => (
                if intrinsic == Gpu::SuDot4 { v_dot4_i32_iu8 } else { v_dot8_i32_iu4 },
                [a, b, c],
                packed(signs(a_sign, b_sign), clamp),
            ),
            (_, &[a, b, c, clamp]) => (v_dot2_f32_bf16, [a, b, c], packed(Modifiers::NONE, clamp)),
            (Gpu::FDot2F16, _) => (v_dot2_f16_f16, node.args, Modifiers::NONE),
            _ => (v_dot2_bf16_bf16, node.args, Modifiers::NONE),
        };
        if !op.exists_on(self.chip) {
            return self.lacks(node);
        }
        // Inline constants of the float forms mean different things on different chips.
        let takes_constants = matches!(intrinsic, Gpu::SuDot4 | Gpu::SuDot8);
        let sources = sources
            .map(|id| if takes_constants || !self.is_scalar(id) { id.into() } else { Source::from(self.vgpr(id)) });
        let result = self.result(id);
        self.vop(op, &result, &sources, modifiers);
    }
}
