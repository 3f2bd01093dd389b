//! The `llvm.amdgcn.*` intrinsics that are arithmetic, or that tell a lane about its launch.

use super::column::Column;
use super::float::{Arithmetic, max_number, min_number};
use super::integer::{self, Int, truncated};
use super::layout::{LDS_APERTURE, PRIVATE_APERTURE};
use super::math::wave;
use super::real::{Format, Real};
use super::scalar::Scalar;
use super::wave::{Result, Run};
use crate::math::{self, Element, Float, Mode, dot_pairs, f16};
use amdgcn::ir::{BinaryOp, Effects, Flags, Gpu, Intrinsic, Math, Value};
use amdgcn::target::Features;

/// Past this many turns, sine and cosine need [`Features::TRIG_FULL_RANGE`].
const TRIG_RANGE: f64 = 256.0;

impl Run<'_> {
    pub fn gpu(&mut self, value: Value, gpu: Gpu, operands: &[Value]) -> Result {
        match gpu {
            Gpu::InterpMov | Gpu::InterpP1 | Gpu::InterpP2 | Gpu::InterpP1F16 | Gpu::InterpP2F16 => {
                self.interpolate(value, gpu, operands);
            }
            Gpu::LdsParamLoad => self.load_parameters(value, operands),
            Gpu::InterpInregP10 | Gpu::InterpInregP2 | Gpu::InterpInregP10F16 | Gpu::InterpInregP2F16 => {
                self.interpolate_in_quad(value, gpu, operands);
            }
            Gpu::WmmaF32F16 | Gpu::WmmaF32Bf16 | Gpu::WmmaF16 | Gpu::WmmaBf16 | Gpu::WmmaIu8 | Gpu::WmmaIu4 => {
                self.matrix_product(value, gpu, operands);
            }
            Gpu::SuDot4 => self.mixed_dot(value, 8, operands),
            Gpu::SuDot8 => self.mixed_dot(value, 4, operands),
            Gpu::DsOrderedAdd => self.ordered_add(value, operands),
            Gpu::DsAddGsReg => self.add_to_register(value, 1, operands),
            Gpu::DsSubGsReg => self.add_to_register(value, -1, operands),
            Gpu::GlobalOrderedAdd => self.add_in_turn(value, operands[0], operands[1])?,
            Gpu::Export | Gpu::ExportCompressed => self.export(value, operands),
            Gpu::SSendMsg => self.send(value, operands[0], operands[1]),
            Gpu::SBufferLoad => self.scalar_buffer_load(value, operands[0], operands[1])?,
            Gpu::WaveBarrier | Gpu::SBarrierSignal | Gpu::SWaitcnt => self.synchronize(),
            Gpu::SWaitLoadcnt | Gpu::SWaitStorecnt | Gpu::SWaitSamplecnt | Gpu::SWaitDscnt => self.synchronize(),
            Gpu::SWaitBvhcnt | Gpu::SWaitKmcnt | Gpu::SWaitExpcnt => {}
            Gpu::SSleep | Gpu::SNop | Gpu::SSendMsgRtn | Gpu::BvhIntersectRay => self.set_unknown(value),
            _ if Intrinsic::Gpu(gpu).effects().contains(Effects::CONVERGENT) => self.across_lanes(value, gpu, operands),
            _ if operands.is_empty() || gpu == Gpu::SGetReg => self.set_first(value, self.launch_value(gpu)),
            _ => self.alu(value, gpu, operands),
        }
        Ok(())
    }

    /// Clocks, hardware registers and the compiler's own choices are unknown.
    fn launch_value(&self, gpu: Gpu) -> Column {
        let (launch, lanes) = (self.launch, self.plan.wave.lanes());
        let item_id = |axis: usize| {
            let (size, below) = (launch.group_size[axis], launch.group_size[..axis].iter().product::<u32>());
            let id = |lane: usize| (self.wave.index * lanes + lane as u32) / below % size;
            Column::from_fn(self.wave.mask & launch.waves[self.wave.index as usize].lanes, |lane| {
                Scalar::exact(id(lane).into())
            })
        };
        Column::exact(match gpu {
            Gpu::WorkitemIdX => return item_id(0),
            Gpu::WorkitemIdY => return item_id(1),
            Gpu::WorkitemIdZ => return item_id(2),
            Gpu::WorkgroupIdX => launch.group_id[0].into(),
            Gpu::WorkgroupIdY => launch.group_id[1].into(),
            Gpu::WorkgroupIdZ => launch.group_id[2].into(),
            Gpu::WaveId => self.wave.index.into(),
            Gpu::WavefrontSize => lanes.into(),
            Gpu::ImplicitBufferPtr => launch.pointers.implicit_buffer,
            Gpu::KernargSegmentPtr => launch.pointers.kernarg_segment,
            Gpu::ImplicitArgPtr | Gpu::ImplicitArguments => launch.pointers.implicit_arguments,
            Gpu::DispatchPtr => launch.pointers.dispatch,
            _ => return Column::POISON,
        })
    }

    fn alu(&mut self, value: Value, gpu: Gpu, operands: &[Value]) {
        let (float, results) = (self.arithmetic(value, operands[0]), self.plan.parts(value));
        let legacy = |[a, b]: [f64; 2]| if a == 0.0 || b == 0.0 { [0.0, 0.0] } else { [a, b] };
        let any_angle = self.plan.chip.has(Features::TRIG_FULL_RANGE);
        match (gpu, operands) {
            (Gpu::Rcp | Gpu::Rsq | Gpu::Sqrt | Gpu::Exp2 | Gpu::Log | Gpu::Sin | Gpu::Cos | Gpu::Fract, &[x]) => {
                self.on_scalars(results, [x], |[x]| float.result(unary(float, gpu, float.operand(x), any_angle)));
            }
            (Gpu::Ldexp, _) => self.float_math(value, Math::Ldexp, operands),
            (Gpu::Class, _) => self.float_math(value, Math::IsFpClass, operands),
            (Gpu::FrexpMant, &[x]) => self.on_scalars(results, [x], |[x]| float.split(x).0),
            (Gpu::FrexpExp, &[x]) => {
                let width = self.width(value);
                self.on_scalars(results, [x], |[x]| match float.split(x) {
                    (Scalar::Poison, _) => Scalar::Poison,
                    (_, exponent) => truncated(Some(exponent.unwrap_or(0) as u128), width).half(0),
                });
            }
            (Gpu::FMed3, &[a, b, c]) => self.on_scalars(results, [a, b, c], |x| float.pick(x, median)),
            (Gpu::FMulLegacy, &[a, b]) => self.product(value, [a, b], |factors| legacy(factors).iter().product()),
            (Gpu::FmaLegacy, &[a, b, c]) => self.on_scalars(results, [a, b, c], |x| {
                float.monotonic(x, |[a, b, c]| float.fused([legacy([a, b])[0], legacy([a, b])[1], c]))
            }),
            (Gpu::FDivFast, &[a, b]) => {
                self.on_scalars(results, [a, b], |[a, b]| float.with(Flags::ULP_2_5).divide(a, b))
            }
            (Gpu::CvtPkRtz, _) => {
                let half = self.arithmetic(value, value);
                let toward_zero = |x: f64| Format::Half.round_down(x.abs()).copysign(x);
                for (slot, &x) in results.chunks(1).zip(operands) {
                    self.on_scalars(slot, [x], |[x]| half.result(float.operand(x).map(toward_zero)));
                }
            }
            (Gpu::UBfe | Gpu::SBfe, &[x, offset, count]) => {
                let width = self.width(x);
                self.on_ints(results, [x, offset, count], |x| {
                    bit_field(x, width, gpu == Gpu::SBfe).unwrap_or(Int::Poison)
                });
            }
            (Gpu::MbcntLo | Gpu::MbcntHi, &[bits, addend]) => {
                let (bits, addend, shift) = (self.first(bits), self.first(addend), 32 * u32::from(gpu == Gpu::MbcntHi));
                let count = |lane: usize| {
                    let ((set, unknown), below) = (bits.at(lane).bits(), ((1u64 << lane) - 1) >> shift & 0xffff_ffff);
                    let sum = addend.at(lane).known32()?.wrapping_add((set & below).count_ones());
                    (unknown & below == 0).then_some(Scalar::exact(sum.into()))
                };
                self.set_first(value, Column::from_fn(self.wave.mask, |lane| count(lane).unwrap_or(Scalar::Poison)));
            }
            _ => self.on_known_bits(value, gpu, float, operands),
        }
    }

    /// The intrinsics that are known only where all bits of their operands are.
    fn on_known_bits(&mut self, value: Value, gpu: Gpu, float: Arithmetic, operands: &[Value]) {
        let whole = |&operand: &Value| self.bits_of(operand, 0, self.plan.module[operand].ty.bits());
        let columns: [Column; 4] = std::array::from_fn(|index| operands.get(index).map_or(Column::exact(0), whole));
        let (mode, width) = (Mode::new(float.mode, false), self.width(operands[0]));
        let mut start = 0;
        for &slot in self.plan.parts(value) {
            let bits = self.plan.slots[slot].part.bits;
            let result = |[a, b, c, d]: [Scalar; 4]| {
                let known = [a.known()?, b.known()?, c.known()?, d.known()?];
                let all = match (gpu, float.format) {
                    (Gpu::DivScale | Gpu::DivFmas | Gpu::DivFixup, Format::Half) => division::<f16>(gpu, mode, known),
                    (Gpu::DivScale | Gpu::DivFmas | Gpu::DivFixup, Format::Double) => division::<f64>(gpu, mode, known),
                    (Gpu::DivScale | Gpu::DivFmas | Gpu::DivFixup, _) => division::<f32>(gpu, mode, known),
                    _ => word_function(gpu, mode, width, known)?.into(),
                };
                Some(all >> start)
            };
            self.set(slot, Column::map(self.wave.mask, &columns, |operands| truncated(result(operands), bits).half(0)));
            start += bits;
        }
    }
}

/// What one of the hardware's approximating instructions gives.
pub fn native(float: Arithmetic, gpu: Gpu, x: f64) -> f64 {
    fn apply<F: Float>(mode: Mode, gpu: Gpu, x: f64) -> f64 {
        let function: fn(Mode, F) -> F = match gpu {
            Gpu::Rcp => Mode::rcp,
            Gpu::Rsq => Mode::rsq,
            Gpu::Sqrt => Mode::sqrt,
            Gpu::Exp2 => Mode::exp2,
            Gpu::Log => Mode::log2,
            Gpu::Sin => Mode::sin,
            Gpu::Cos => Mode::cos,
            _ => Mode::fract,
        };
        function(mode, F::nearest(x)).widen()
    }
    let mode = Mode::new(float.mode, false);
    match float.format {
        Format::Half => apply::<f16>(mode, gpu, x),
        Format::Double => apply::<f64>(mode, gpu, x),
        Format::Single | Format::BFloat => apply::<f32>(mode, gpu, x),
    }
}

fn unary(float: Arithmetic, gpu: Gpu, x: Real, any_angle: bool) -> Real {
    let function = |x: f64| native(float, gpu, x);
    match (gpu, x) {
        (Gpu::Sin | Gpu::Cos, _) if !any_angle && x.any_end(|x| x.abs() > TRIG_RANGE) => Real::Unknown,
        (Gpu::Sin | Gpu::Cos, _) => wave(x, gpu == Gpu::Cos, function),
        (Gpu::Rcp | Gpu::Rsq, _) if x.has_both_signs() => Real::Unknown,
        (Gpu::Fract, Real::Between(low, high)) if low.floor() != high.floor() && (high - low).is_finite() => {
            Real::Between(0.0, 1.0)
        }
        _ => Real::corners([x], |[x]| function(x)),
    }
}

/// With a NaN among them, the least of the others.
fn median([a, b, c]: [f64; 3]) -> f64 {
    let least = min_number([a, b]);
    if a.is_nan() || b.is_nan() || c.is_nan() {
        return min_number([least, c]);
    }
    max_number([least, min_number([max_number([a, b]), c])])
}

fn bit_field([x, offset, count]: [Int; 3], width: u32, is_signed: bool) -> Option<Int> {
    let (offset, count) = (offset.known()? as u32 % width, count.known()? as u32 % width);
    let shift = |op, x, amount: u32| integer::binary(op, Flags::empty(), width, [x, Int::exact(amount.into())]);
    let above = width.saturating_sub(offset + count);
    let right = if is_signed { BinaryOp::AShr } else { BinaryOp::LShr };
    Some(if count == 0 { Int::exact(0) } else { shift(right, shift(BinaryOp::Shl, x, above), above + offset) })
}

/// The result's bits, with the flag of `div.scale` above them.
fn division<F: Float>(gpu: Gpu, mode: Mode, operands: [u64; 4]) -> u128 {
    let [a, b, c, _] = operands.map(F::from_raw);
    let (result, flag) = match gpu {
        Gpu::DivScale => mode.div_scale(if operands[2] == 1 { a } else { b }, b, a),
        Gpu::DivFmas => (mode.div_fmas(a, b, c, operands[3] == 1), false),
        _ => (mode.div_fixup(a, b, c), false),
    };
    u128::from(result.raw()) | u128::from(flag) << F::BITS
}

/// `width` is that of the first operand.
fn word_function(gpu: Gpu, mode: Mode, width: u32, operands: [u64; 4]) -> Option<u64> {
    let [a, b, c, d] = operands.map(|operand| operand as u32);
    let [x, y, z] = [a, b, c].map(|bits| mode.input(f32::from_bits(bits)));
    let dot = |width, is_signed| math::dot(a, b, c, width, [is_signed; 3], d == 1);
    let word = match gpu {
        Gpu::TrigPreop if width == 64 => return Some(math::trig_preop(f64::from_bits(operands[0]), b).to_bits()),
        Gpu::MulU24 => return Some(math::mul_u24(a, b)),
        Gpu::MulI24 => return Some(math::mul_i24(a, b) as u64),
        Gpu::MulHiU24 => (math::mul_u24(a, b) >> 32) as u32,
        Gpu::MulHiI24 => (math::mul_i24(a, b) >> 32) as u32,
        Gpu::IsShared => (operands[0] >> 32 == LDS_APERTURE).into(),
        Gpu::IsPrivate => (operands[0] >> 32 == PRIVATE_APERTURE).into(),
        Gpu::CubeId => math::cube(x, y, z).id.to_bits(),
        Gpu::CubeSc => math::cube(x, y, z).sc.to_bits(),
        Gpu::CubeTc => math::cube(x, y, z).tc.to_bits(),
        Gpu::CubeMa => math::cube(x, y, z).ma.to_bits(),
        Gpu::CvtPkNormI16 => math::pack_norm_i16(x, y),
        Gpu::CvtPkNormU16 => math::pack_norm_u16(x, y),
        Gpu::CvtPkI16 => math::pack_i16(a as i32, b as i32),
        Gpu::CvtPkU16 => math::pack_u16(a, b),
        Gpu::CvtPkU8F32 => math::pack_u8(x, b, c),
        Gpu::SFfbh if width == 32 => math::leading_sign_bits(a as i32),
        Gpu::AlignByte => math::align_byte(a, b, c),
        Gpu::Perm => math::perm(a, b, c),
        Gpu::Lerp => math::lerp(a, b, c),
        Gpu::SadU8 => math::sad_u8(a, b).wrapping_add(c),
        Gpu::SadHiU8 => (math::sad_u8(a, b) << 16).wrapping_add(c),
        Gpu::SadU16 => math::sad_u16(a, b).wrapping_add(c),
        Gpu::MsadU8 => math::msad_u8(a, b).wrapping_add(c),
        Gpu::SDot2 | Gpu::UDot2 => dot(16, gpu == Gpu::SDot2),
        Gpu::SDot4 | Gpu::UDot4 => dot(8, gpu == Gpu::SDot4),
        Gpu::SDot8 | Gpu::UDot8 => dot(4, gpu == Gpu::SDot8),
        Gpu::FDot2F16 => dot_pairs(Element::F16, Element::F16, [a, b, c]),
        Gpu::FDot2Bf16 => dot_pairs(Element::Bf16, Element::Bf16, [a, b, c]),
        Gpu::FDot2F32Bf16 => {
            let sum = f32::from_bits(dot_pairs(Element::Bf16, Element::F32, [a, b, c]));
            if d == 1 { mode.clamp(sum) } else { sum }.to_bits()
        }
        Gpu::FDot2 if d == 1 => mode.clamp(mode.dot2(a, b, z)).to_bits(),
        Gpu::FDot2 => mode.dot2(a, b, z).to_bits(),
        _ => return None,
    };
    Some(word.into())
}
