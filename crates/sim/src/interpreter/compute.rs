//! The instructions that turn operands into a result.

use super::column::Column;
use super::float::Arithmetic;
use super::integer::{self, Int, signed};
use super::layout::{LDS_APERTURE, PRIVATE_APERTURE};
use super::needs::Needs;
use super::plan::{Plan, Slot};
use super::scalar::Scalar;
use super::wave::{Result, Run};
use crate::low_bits;
use amdgcn::ir::{Aggregate, BinaryOp, CastOp, Flags, Intrinsic, Op, Type, Value, space};

impl Run<'_> {
    /// Anything but a phi, a call, a barrier or a terminator.
    pub fn execute(&mut self, value: Value) -> Result {
        let module = self.plan.module;
        let results = self.plan.parts(value);
        match module[value].op {
            Op::Binary(op, a, b) if module[value].ty.is_float() => self.float_binary(value, op, [a, b]),
            Op::Binary(op, a, b) => {
                let (flags, width) = (module[value].flags, self.width(a));
                self.on_ints(
                    results,
                    [a, b],
                    #[inline(always)]
                    |operands| integer::binary(op, flags, width, operands),
                );
            }
            Op::FNeg(a) => {
                let float = self.arithmetic(value, a);
                self.on_scalars(results, [a], |[a]| float.negate(a));
            }
            Op::Cast(op, source) => self.cast(value, op, source),
            Op::ICmp(predicate, a, b) => {
                let width = self.width(a);
                self.on_ints(
                    results,
                    [a, b],
                    #[inline(always)]
                    |operands| integer::compare(predicate, width, operands),
                );
            }
            Op::FCmp(predicate, a, b) => {
                let float = self.arithmetic(value, a);
                self.on_scalars(results, [a, b], |[a, b]| float.compare(predicate, a, b));
            }
            Op::Select(condition, yes, no) => self.select(value, [condition, yes, no]),
            Op::Freeze(source) => {
                for (&slot, column) in results.iter().zip(self.columns(source)) {
                    let bits = self.plan.slots[slot].part.bits;
                    self.set(slot, Column::map(self.wave.mask, &[column], |[x]| x.field(0, bits)));
                }
            }
            Op::ExtractElement(vector, index) => self.extract_element(value, vector, index),
            Op::InsertElement(vector, element, index) => self.insert_element(value, vector, element, index),
            Op::Gep(ty, operands) => self.element_pointer(value, ty, module.operands(operands)),
            Op::Load(access, pointer) => self.load(value, access, pointer)?,
            Op::Store(access, pointer, data) => self.store(value, access, pointer, data)?,
            Op::AtomicRmw(op, access, pointer, data) => self.modify(value, access, pointer, op, data)?,
            Op::CmpXchg(access, pointer, expected, new) => self.exchange(value, access, pointer, expected, new)?,
            Op::Fence(..) => self.synchronize(),
            Op::Intrinsic(intrinsic, operands) => match (intrinsic, module.operands(operands)) {
                (Intrinsic::Math(math), operands) => self.math(value, math, operands)?,
                (Intrinsic::Gpu(gpu), operands) => self.gpu(value, gpu, operands)?,
                (Intrinsic::Buffer(op), operands) => self.buffer(value, op, op.operands(operands))?,
                (Intrinsic::Image(op), operands) => self.image(value, op, op.operands(operands))?,
            },
            // Empty assembly leaves anything in its results.
            _ => self.set_unknown(value),
        }
        if module[value].flags.contains(Flags::RANGE) {
            self.apply_range(value);
        }
        Ok(())
    }

    pub fn set_unknown(&mut self, value: Value) {
        self.plan.parts(value).iter().for_each(|&slot| self.set(slot, Column::POISON));
    }

    /// The width of a scalar, or of a vector's elements.
    pub fn width(&self, value: Value) -> u32 {
        self.plan.module[value].ty.element_bits()
    }

    /// The rules under which `instruction` treats floats of the type of `operand`.
    pub fn arithmetic(&self, instruction: Value, operand: Value) -> Arithmetic {
        let module = self.plan.module;
        let flags = module[instruction].flags | self.plan.float_flags;
        Arithmetic::new(module[operand].ty, flags, self.plan.entry.attributes.float_mode)
    }

    /// Works element by element. A scalar operand goes with every element.
    #[inline]
    pub fn on_scalars<const N: usize>(
        &mut self,
        results: &[Slot],
        operands: [Value; N],
        function: impl Fn([Scalar; N]) -> Scalar,
    ) {
        for (index, &slot) in results.iter().enumerate() {
            let columns = operands.map(|operand| self.column(self.plan.matching_part(operand, index, results.len())));
            self.set(
                slot,
                Column::map(
                    self.wave.mask,
                    &columns,
                    #[inline(always)]
                    #[allow(clippy::redundant_closure, reason = "the closure carries the attribute")]
                    |scalars| function(scalars),
                ),
            );
        }
    }

    /// The same for integers, whose elements may be two parts each.
    #[inline]
    pub fn on_ints<const N: usize>(
        &mut self,
        results: &[Slot],
        operands: [Value; N],
        function: impl Fn([Int; N]) -> Int,
    ) {
        let elements = operands.iter().map(|&operand| self.plan.module[operand].ty.element_count()).max().unwrap_or(1);
        if results.len() == elements && operands.iter().all(|&operand| self.width(operand) <= 64) {
            self.on_scalars(
                results,
                operands,
                #[inline(always)]
                |scalars| {
                    let mut ints = [Int::Poison; N];
                    for index in 0..N {
                        ints[index] = scalars[index].into();
                    }
                    function(ints).half(0)
                },
            );
        } else {
            self.on_wide_ints(results, elements, operands, &function);
        }
    }

    fn on_wide_ints<const N: usize>(
        &mut self,
        results: &[Slot],
        elements: usize,
        operands: [Value; N],
        function: &dyn Fn([Int; N]) -> Int,
    ) {
        for (element, slots) in results.chunks(results.len() / elements).enumerate() {
            let halves = operands.map(|operand| self.halves(operand, element));
            let at =
                |lane| function(halves.each_ref().map(|[low, high]| Int::from_halves(low.at(lane), high.at(lane))));
            for (half, &slot) in slots.iter().enumerate() {
                self.set(slot, Column::from_fn(self.wave.mask, |lane| at(lane).half(half)));
            }
        }
    }

    /// The low and the high 64 bits of a scalar, or of one element of a vector.
    fn halves(&self, value: Value, element: usize) -> [Column; 2] {
        let parts = self.plan.parts(value);
        let count = self.width(value).div_ceil(64) as usize;
        let parts = &parts[element * count % parts.len()..][..count];
        [0, 1].map(|half| parts.get(half).map_or(Column::exact(0), |&slot| self.column(slot)))
    }

    fn float_binary(&mut self, value: Value, op: BinaryOp, operands: [Value; 2]) {
        let (float, results) = (self.arithmetic(value, value), self.plan.parts(value));
        match op {
            BinaryOp::FAdd => self.on_scalars(results, operands, |x| float.monotonic(x, |[a, b]| a + b)),
            BinaryOp::FSub => self.on_scalars(results, operands, |x| float.monotonic(x, |[a, b]| a - b)),
            BinaryOp::FMul => self.product(value, operands, |[a, b]| a * b),
            BinaryOp::FDiv => self.on_scalars(results, operands, |[a, b]| float.divide(a, b)),
            _ => self.on_scalars(results, operands, |x| float.result(float.at_points(x, |[a, b]| a % b))),
        }
    }

    pub fn product(&mut self, value: Value, operands: [Value; 2], multiply: impl Fn([f64; 2]) -> f64) {
        let (float, results) = (self.arithmetic(value, value), self.plan.parts(value));
        // LLVM fuses `fmul.legacy` for the sum's flags alone.
        let may_fuse = float.flags.contains(Flags::CONTRACT) || !matches!(self.plan.module[value].op, Op::Binary(..));
        if may_fuse && self.wave.needs.contains(Needs::UNROUNDED) {
            self.on_scalars(results, operands, |[a, b]| float.fusible_product(a, b, &multiply));
        } else {
            self.on_scalars(results, operands, |factors| float.monotonic(factors, &multiply));
        }
    }

    fn select(&mut self, value: Value, operands: [Value; 3]) {
        let float = self.plan.module[value].ty.is_float().then(|| self.arithmetic(value, value));
        self.on_scalars(self.plan.parts(value), operands, |[condition, yes, no]| {
            let chosen = match condition.known() {
                Some(0) => no,
                Some(_) => yes,
                None if condition == Scalar::Poison => Scalar::Poison,
                None => float.map_or_else(|| yes.or(no), |float| float.either(yes, no)),
            };
            float.map_or(chosen, |float| float.passed_on(chosen))
        });
    }

    fn cast(&mut self, value: Value, op: CastOp, source: Value) {
        let (results, from, to) = (self.plan.parts(value), self.width(source), self.width(value));
        let (operand, result) = (self.arithmetic(value, source), self.arithmetic(value, value));
        let flags = self.plan.module[value].flags;
        match op {
            CastOp::Bitcast => self.set_bits(value, source),
            CastOp::FpExt | CastOp::FpTrunc => self.on_scalars(results, [source], |[x]| result.convert(operand, x)),
            CastOp::FpToSi | CastOp::FpToUi => self.float_to_integer(value, source, op == CastOp::FpToSi, false),
            CastOp::SiToFp | CastOp::UiToFp if from <= 64 => self.on_scalars(results, [source], |[x]| {
                result.of_integer(
                    integer::resize(CastOp::ZExt, flags, from, from, x.into()),
                    from,
                    op == CastOp::SiToFp,
                )
            }),
            CastOp::SiToFp | CastOp::UiToFp => {
                self.on_ints(results, [source], |[x]| result.of_integer(x, from, op == CastOp::SiToFp).into());
            }
            CastOp::AddrSpaceCast => self.change_space(value, source),
            _ => self.on_ints(
                results,
                [source],
                #[inline(always)]
                |[x]| integer::resize(op, flags, from, to, x),
            ),
        }
    }

    pub fn float_to_integer(&mut self, value: Value, source: Value, signed: bool, saturates: bool) {
        let (float, results, width) = (self.arithmetic(value, source), self.plan.parts(value), self.width(value));
        if width <= 64 {
            self.on_scalars(results, [source], |[x]| float.to_integer(x, width, signed, saturates).half(0));
        } else {
            self.on_ints(results, [source], |[x]| float.to_integer(x.half(0), width, signed, saturates));
        }
    }

    /// A bitcast that cuts or joins parts.
    fn set_bits(&mut self, value: Value, source: Value) {
        for &slot in self.plan.parts(value) {
            let part = self.plan.slots[slot].part;
            self.set(slot, self.bits_of(source, part.offset, part.bits));
        }
    }

    /// Up to 64 bits of a scalar or a vector, wherever its parts begin and end.
    pub fn bits_of(&self, value: Value, start: u32, width: u32) -> Column {
        let (mut result, mut offset) = (Column::exact(0), 0);
        for &slot in self.plan.parts(value) {
            let bits = self.plan.slots[slot].part.bits;
            let (first, end) = (start.max(offset), (start + width).min(offset + bits));
            if first < end {
                result = Column::map(self.wave.mask, &[result, self.column(slot)], |[result, part]| {
                    let piece = part.field(first - offset, end - first);
                    if end - first == width { piece } else { result.with_field(first - start, end - first, piece) }
                });
            }
            offset += bits;
        }
        result
    }

    fn change_space(&mut self, value: Value, source: Value) {
        let [from, to] = [source, value].map(|value| self.plan.module[value].ty.address_space().unwrap_or(0));
        let high_bits = u64::from(self.plan.entry.attributes.address_high_bits);
        let (width, segment_null) = (self.width(value), low_bits(32));
        let convert = |pointer: u64| match (from, to) {
            (space::LDS | space::PRIVATE, _) if pointer == segment_null => 0,
            (space::LDS, _) => LDS_APERTURE << 32 | pointer,
            (space::PRIVATE, _) => PRIVATE_APERTURE << 32 | pointer,
            (space::CONSTANT_32BIT, _) => high_bits << 32 | pointer,
            (_, space::LDS | space::PRIVATE) if pointer == 0 => segment_null,
            _ => pointer,
        };
        self.on_scalars(self.plan.parts(value), [source], |[pointer]| {
            pointer.known().map_or(Scalar::Poison, |pointer| Scalar::exact(convert(pointer) & low_bits(width)))
        });
    }

    fn extract_element(&mut self, value: Value, vector: Value, index: Value) {
        let (results, parts) = (self.plan.parts(value), self.columns(vector));
        let index = self.first(index);
        for (half, &slot) in results.iter().enumerate() {
            let pick = |lane: usize| {
                let element = usize::try_from(index.at(lane).known()?).ok()?;
                Some(parts.chunks(results.len()).nth(element)?[half].at(lane))
            };
            self.set(slot, Column::from_fn(self.wave.mask, |lane| pick(lane).unwrap_or(Scalar::Poison)));
        }
    }

    fn insert_element(&mut self, value: Value, vector: Value, element: Value, index: Value) {
        let (new, elements) = (self.columns(element), u64::from(self.plan.module[value].ty.lanes()));
        for (position, (&slot, old)) in self.plan.parts(value).iter().zip(self.columns(vector)).enumerate() {
            let columns = [old, new[position % new.len()].clone(), self.first(index)];
            let choose = |[old, new, index]: [Scalar; 3]| match index.known().filter(|&index| index < elements) {
                Some(index) if index as usize == position / self.plan.parts(element).len() => new,
                Some(_) => old,
                None => Scalar::Poison,
            };
            self.set(slot, Column::map(self.wave.mask, &columns, choose));
        }
    }

    fn element_pointer(&mut self, value: Value, mut ty: Type, operands: &[Value]) {
        let (module, width, results) = (self.plan.module, self.width(value), self.plan.parts(value));
        let mut base = operands[0];
        self.on_scalars(results, [base], |[pointer]| pointer);
        for (level, &index) in operands[1..].iter().enumerate() {
            let mut field = None;
            match module.aggregate(ty) {
                _ if level == 0 => {}
                Some(Aggregate::Array { element, .. }) => ty = *element,
                Some(Aggregate::Struct { .. }) => {
                    let number = self.plan.constant(self.plan.parts(index)[0]).unwrap_or(0);
                    let (member, offset) = module.member(ty, number as u32).unwrap_or((ty, 0));
                    (ty, field) = (member, Some(u64::from(offset)));
                }
                None => ty = ty.element(),
            }
            let (stride, index_width) = (u64::from(module.layout(ty).size), self.width(index).min(64));
            self.on_scalars(results, [base, index], |[pointer, index]| match (pointer.known(), index.known()) {
                (Some(pointer), Some(index)) => {
                    let distance = field.unwrap_or((signed(index.into(), index_width) as u64).wrapping_mul(stride));
                    Scalar::exact(pointer.wrapping_add(distance) & low_bits(width))
                }
                _ => Scalar::Poison,
            });
            base = value;
        }
    }

    /// A value outside its `!range` is poison.
    fn apply_range(&mut self, value: Value) {
        let Some(&(start, end)) = self.plan.module.ranges.get(&value).filter(|_| self.width(value) <= 64) else {
            return;
        };
        let mask = low_bits(self.width(value));
        let is_outside = |x: u64| x.wrapping_sub(start) & mask >= end.wrapping_sub(start) & mask;
        self.on_scalars(self.plan.parts(value), [value], |[x]| {
            if x.known().is_some_and(is_outside) { Scalar::Poison } else { x }
        });
    }
}

impl Plan<'_> {
    /// What an `icmp` or an `fcmp` gives for these operands.
    pub fn compares(&self, comparison: Op, operands: [u64; 2]) -> Option<bool> {
        let [x, y] = operands.map(Scalar::exact);
        let truth = match comparison {
            Op::ICmp(predicate, a, _) => {
                integer::compare(predicate, self.module[a].ty.element_bits(), [x.into(), y.into()]).half(0)
            }
            Op::FCmp(predicate, a, _) => {
                Arithmetic::new(self.module[a].ty, Flags::empty(), self.entry.attributes.float_mode)
                    .compare(predicate, x, y)
            }
            _ => Scalar::Poison,
        };
        truth.known().map(|truth| truth == 1)
    }
}
