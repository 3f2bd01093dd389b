//! The attributes of a pixel shader, and their interpolation.

use super::access::Transfer;
use super::column::{Column, has_lane};
use super::memory::{Address, Space};
use super::real::Format;
use super::scalar::Scalar;
use super::wave::Run;
use crate::bits;
use crate::image::Parameters;
use crate::math::whole_quads;
use amdgcn::ir::{Gpu, Intrinsic, Op, Type, Value};

/// Where P10, P20 or P0 of an attribute's channel lies for one lane. `primitives` is M0.
pub fn attribute_address(attribute: u32, channel: u32, parameter: u32, primitives: u32, thread: u16) -> Address {
    let primitive = u32::from(thread / 64) << 4 | bits(primitives, 16, u32::from(thread % 64 / 4)).count_ones();
    Address::new(Space::Attribute, u64::from(primitive << 12 | attribute << 6 | channel << 4 | parameter << 2))
}

/// The word itself, or the f16 in the half that starts at bit `half` as an f32.
fn unpacked(word: Scalar, half: Option<u32>) -> Scalar {
    half.map_or(word, |first| Format::Single.scalar(Format::Half.real(word.field(first, 16))))
}

impl Run<'_> {
    /// `fields` are the channel, the attribute and, last, M0. `parameter` says which of them a lane reads, or else that
    /// it gets zero.
    fn parameters(&mut self, value: Value, fields: &[Value], parameter: impl Fn(usize) -> Option<u32>) -> Column {
        let [channel, attribute] = [0, 1].map(|index| self.immediate(fields[index]));
        let primitives = self.first_lane(&self.first(fields[fields.len() - 1])).known32();
        let transfer = Transfer { instruction: value, ordered: false, invariant: false, uniform: false };
        Column::from_fn(self.wave.mask, |lane| match (primitives, parameter(lane)) {
            (Some(primitives), Some(parameter @ 0..3)) => {
                let address = attribute_address(attribute, channel, parameter, primitives, self.wave.thread(lane));
                self.read(address, 4, self.accessor(transfer, lane), self.plan.parts(value)[0])
            }
            (_, None) => Scalar::exact(0),
            _ => Scalar::Poison,
        })
    }

    /// A slope times `weight`, plus a base.
    fn interpolation_step(&mut self, value: Value, [slope, base]: [Column; 2], weight: Value) {
        let (float, result) = (self.arithmetic(value, weight), self.arithmetic(value, value));
        let is_narrow = self.plan.module[value].ty == Type::HALF;
        let column = Column::map(self.wave.mask, &[slope, self.first(weight), base], |operands| {
            let sum = float.monotonic(operands, |operands| float.fused(operands));
            if is_narrow { result.convert(float, sum) } else { sum }
        });
        self.set_first(value, column);
    }

    pub fn interpolate(&mut self, value: Value, gpu: Gpu, operands: &[Value]) {
        let is_half = matches!(gpu, Gpu::InterpP1F16 | Gpu::InterpP2F16);
        let (data, fields) = operands.split_at(operands.len() - 3 - usize::from(is_half));
        let half = is_half.then(|| 16 * self.immediate(fields[2]));
        let parameter = |run: &mut Self, parameter: u32| {
            let words = run.parameters(value, fields, |_| Some(parameter));
            Column::map(run.wave.mask, &[words], |[word]| unpacked(word, half))
        };
        match (gpu, data) {
            (Gpu::InterpMov, &[which]) => {
                let column = parameter(self, self.immediate(which));
                self.set_first(value, column);
            }
            (_, &[first_step, j]) => {
                let terms = [parameter(self, 1), self.first(first_step)];
                self.interpolation_step(value, terms, j);
            }
            _ => {
                let terms = [parameter(self, 0), parameter(self, 2)];
                self.interpolation_step(value, terms, data[0]);
            }
        }
    }

    /// `lds.param.load` fills whole quads, whichever of their lanes are active.
    pub fn load_parameters(&mut self, value: Value, fields: &[Value]) {
        self.wave.mask = whole_quads(self.wave.mask);
        let column = self.parameters(value, fields, |lane| Parameters::IN_QUAD.get(lane % 4).copied());
        self.set_first(value, column);
    }

    /// `interp.inreg.*`, which find their parameters in the other lanes of the quad.
    pub fn interpolate_in_quad(&mut self, value: Value, gpu: Gpu, operands: &[Value]) {
        let half = operands.get(3).map(|&high| 16 * self.immediate(high));
        let from_lane = |operand: Value, index: usize| {
            let producer = self.plan.module[self.plan.producer(operand)].op;
            let (words, readable) = match producer {
                Op::Intrinsic(Intrinsic::Gpu(Gpu::LdsParamLoad), _) => (self.stored(operand), u64::MAX),
                _ => (self.first(operand), self.readable()),
            };
            Column::from_fn(self.wave.mask, |lane| match lane & !3 | index {
                source if has_lane(readable, source) => unpacked(words.at(source), half),
                _ => Scalar::Poison,
            })
        };
        let terms = match gpu {
            Gpu::InterpInregP10 | Gpu::InterpInregP10F16 => [from_lane(operands[0], 1), from_lane(operands[2], 0)],
            _ => [from_lane(operands[0], 2), self.first(operands[2])],
        };
        self.interpolation_step(value, terms, operands[1]);
    }
}
