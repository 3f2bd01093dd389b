//! Matrix products, and the dot products whose operands say whether they are signed.

use super::column::{Column, has_lane};
use super::scalar::Scalar;
use super::wave::Run;
use crate::Word;
use crate::math::{self, Element, MatrixProduct};
use amdgcn::ir::{Gpu, Value};

impl Run<'_> {
    pub fn matrix_product(&mut self, value: Value, gpu: Gpu, operands: &[Value]) {
        let (chip, wave, is_set) = (self.plan.chip, self.plan.wave, |flag: Value| self.immediate(flag) == 1);
        let floats = |factors, sum| MatrixProduct::new(chip, wave, [factors; 2], sum);
        let (product, matrices) = match (gpu, operands) {
            (Gpu::WmmaF32F16, &[a, b, c]) => (floats(Element::F16, Element::F32), [a, b, c]),
            (Gpu::WmmaF32Bf16, &[a, b, c]) => (floats(Element::Bf16, Element::F32), [a, b, c]),
            (_, &[a, b, c, high]) => {
                let element = if gpu == Gpu::WmmaF16 { Element::F16 } else { Element::Bf16 };
                (floats(element, element).in_high_halves(is_set(high)), [a, b, c])
            }
            (_, &[a_is_signed, a, b_is_signed, b, c, saturate]) => {
                let bits = if gpu == Gpu::WmmaIu8 { 8 } else { 4 };
                let factors = [a_is_signed, b_is_signed].map(|flag| Element::Integer { bits, signed: is_set(flag) });
                (MatrixProduct::new(chip, wave, factors, Element::I32).saturating(is_set(saturate)), [a, b, c])
            }
            _ => return self.set_unknown(value),
        };
        let registers = matrices.map(|matrix| {
            let starts = (0..self.plan.module[matrix].ty.bits()).step_by(32);
            starts.map(|start| self.bits_of(matrix, start, 32)).collect::<Vec<_>>()
        });
        let readable = self.readable();
        let result = product.apply(&|matrix, register, lane| {
            let column = registers[matrix].get(register as usize).filter(|_| has_lane(readable, lane));
            column.map_or(Word::UNDEFINED, |column| column.at(lane).into())
        });
        for &slot in self.plan.parts(value) {
            let part = self.plan.slots[slot].part;
            let element = |row: &[Word; 64]| {
                Column::from_fn(self.wave.mask, |lane| Scalar::from(row[lane]).field(part.offset % 32, part.bits))
            };
            self.set(slot, result.get(part.offset as usize / 32).map_or(Column::POISON, element));
        }
    }

    /// `sudot4` and `sudot8`.
    pub fn mixed_dot(&mut self, value: Value, width: u32, operands: &[Value]) {
        let [a_is_signed, b_is_signed, saturate] = [0, 2, 5].map(|at| self.immediate(operands[at]) == 1);
        self.on_scalars(self.plan.parts(value), [1, 3, 4].map(|at| operands[at]), |[a, b, c]| {
            let signed = [a_is_signed, b_is_signed, true];
            let known = || Some(math::dot(a.known32()?, b.known32()?, c.known32()?, width, signed, saturate));
            known().map_or(Scalar::Poison, |sum| Scalar::exact(sum.into()))
        });
    }
}
