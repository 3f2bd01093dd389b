//! Parameters, results, and the values that the hardware supplies.

use super::Lowerer;
use super::memory::Place;
use super::values::{Lanes, Slot};
use crate::ir::{Convention, Flags, Gpu, Intrinsic, Pointee, Triple, Type, Value, space};
use crate::object::{HIDDEN_ARGUMENTS, Hidden};
use crate::opt::expand::words_for;
use crate::opt::{Access, Format, Id, Input, Marks, Node, Op, Storage, Traits};
use crate::target::Features;
use crate::{Error, Result};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use std::iter::repeat_n;

/// The alignment of the kernel arguments, and the least of what other system pointers lead to.
const KERNARG_ALIGN: u32 = 16;
const SYSTEM_ALIGN: u32 = 4;

impl Lowerer<'_> {
    pub(super) fn parameters(&mut self) -> Result<()> {
        for (index, param) in self.source.function.params.iter().enumerate() {
            let ty = self.type_of(param.value);
            self.state.slots[param.value.index()] = match self.source.kernel {
                Some(kernel) => self.kernel_argument(kernel.arguments[index].offset, ty, param.pointee)?,
                None => self.shader_argument(index as u16, ty)?,
            };
            if self.source.kernel.is_none() && self.module[param.value].flags.contains(Flags::RANGE) {
                self.apply_range(param.value);
            }
        }
        Ok(())
    }

    /// What starts a register of its own in a shader's argument or result. As in LLVM, only 16-bit elements share one.
    fn register_parts(&self, ty: Type) -> Result<impl Iterator<Item = Type> + use<>> {
        let pairs_halves = self.b.chip.has(Features::ALU16);
        let attributes = self.source.function.attributes.clone();
        Ok(self.leaves(ty)?.into_iter().flat_map(move |(leaf, _)| match leaf.element_bits() {
            32 => repeat_n(leaf, 1),
            8 if attributes.is_byte_descriptor(leaf) => repeat_n(leaf, 1),
            16 if pairs_halves => repeat_n(leaf, 1),
            _ => repeat_n(leaf.element(), leaf.element_count()),
        }))
    }

    fn shader_argument(&mut self, index: u16, ty: Type) -> Result<Slot> {
        let (mut numbers, mut lanes) = (0..=u8::MAX, Lanes::new());
        for part in self.register_parts(ty)? {
            let input = |_| self.new_input(Input::Param { index, word: numbers.next().unwrap_or(u8::MAX) }, 1);
            let words: Lanes = (0..words_for(part.bits())).map(input).collect();
            lanes.extend(self.unpack(&words, part));
        }
        Ok(self.keep(&lanes))
    }

    fn argument_place(&mut self, offset: u32) -> Result<Place> {
        let (pointer, storage) = match self.has_slots() {
            true => (Id::ZERO, Storage::ConstantBuffer),
            false => (self.system_value(Gpu::KernargSegmentPtr)?, Storage::Global),
        };
        let access = Access { storage, traits: Traits::INVARIANT, ..Access::default() };
        Ok(self.moved(Place { pointer, align: KERNARG_ALIGN, access }, offset))
    }

    fn kernel_argument(&mut self, offset: u32, ty: Type, pointee: Pointee) -> Result<Slot> {
        let place = self.argument_place(offset)?;
        if self.has_slots()
            && matches!(pointee, Pointee::ByReference(_))
            && ty.address_space() != Some(space::ARGUMENTS)
        {
            return Err(self.b.chip.lacks("byref arguments outside address space 7"));
        }
        if let Pointee::ByReference(_) = pointee { Ok(Slot::one(place.pointer)) } else { self.load_value(place, ty) }
    }

    /// Loads one of a group of hidden arguments.
    pub(super) fn hidden_argument(&mut self, group: Hidden, index: usize) -> Result<Id> {
        let row = HIDDEN_ARGUMENTS.iter().filter(|row| row.group == group).nth(index);
        let (row, kernel) = row.zip(self.source.kernel).ok_or_else(|| Error::internal("no such hidden argument"))?;
        let place = self.argument_place(kernel.hidden_offset() + row.offset)?;
        self.load_bytes(place, row.size).map(|words| self.b.tuple(&words))
    }

    fn new_input(&mut self, input: Input, words: u8) -> Id {
        let node = Node::new(Op::Input, Format::B32, &[]).words(words).imm(self.b.inputs.len() as u32);
        let id = self.b.body.create(node, self.source.function.origin);
        self.b.inputs.push((input, id));
        id
    }

    /// An intrinsic that has no operands and no effect.
    pub(super) fn system_value(&mut self, op: Gpu) -> Result<Id> {
        use Gpu::*;
        if let Some(&(_, known)) = self.b.inputs.iter().find(|(input, _)| *input == Input::System(op)) {
            return Ok(known);
        }
        let is_compute = matches!(self.source.function.convention, Convention::Cs | Convention::Kernel);
        let has_architected_ids = is_compute && self.b.chip.has(Features::ARCHITECTED_GROUP_IDS);
        let (words, align) = match (op, self.source.kernel) {
            (WavefrontSize, _) => return Ok(self.b.word_constant(self.source.wave.lanes())),
            (ImplicitBufferPtr, None) if self.module.triple == Triple::Mesa3d => (2, SYSTEM_ALIGN),
            (ImplicitArguments, Some(kernel)) if self.has_slots() => {
                return Ok(self.b.word_constant(kernel.hidden_offset()));
            }
            (ImplicitArgPtr, Some(kernel)) => {
                let arguments = self.system_value(KernargSegmentPtr)?;
                self.b.has_hidden_pointer = true;
                return Ok(self.b.advance(arguments, kernel.hidden_offset().into(), Marks::empty()));
            }
            (WorkitemIdX | WorkitemIdY | WorkitemIdZ, Some(kernel)) => {
                let axis = op as usize - WorkitemIdX as usize;
                let size = kernel.required_group_size.map_or(kernel.max_group_size, |size| size[axis]);
                let id = if size > 1 { self.new_input(Input::System(op), 1) } else { Id::ZERO };
                self.b.bound(id, size.saturating_sub(1));
                return Ok(id);
            }
            (WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ, Some(_)) => (1, 1),
            (WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ | WaveId, _) if has_architected_ids => (1, 1),
            (KernargSegmentPtr, Some(_)) => (2, KERNARG_ALIGN),
            (DispatchPtr | QueuePtr, Some(_)) if self.module.triple == Triple::Hsa => (2, SYSTEM_ALIGN),
            (DispatchId, Some(_)) if self.module.triple == Triple::Hsa => (2, 1),
            _ => return Err(Error::unsupported(format!("this kind of function has no {}", Intrinsic::Gpu(op)))),
        };
        let id = self.new_input(Input::System(op), words);
        let low = self.b.word(id, 0);
        self.b.nodes[low].bits = align - 1;
        if op == WaveId {
            self.b.bound(id, 31);
        }
        Ok(id)
    }

    /// For each word that a shader part returns, whether it goes in a VGPR: floats do, integers go in SGPRs.
    pub(super) fn result_files(&self, ty: Type) -> Result<SmallVec<[bool; 32]>> {
        let mut files = SmallVec::new();
        for part in self.register_parts(ty)? {
            if self.source.kernel.is_some() || part.element_bits() == 1 {
                return Err(Error::unsupported("an entry point cannot return this type"));
            }
            files.extend(repeat_n(part.is_float(), words_for(part.bits())));
        }
        Ok(files)
    }

    pub(super) fn result_words(&mut self, result: Value) -> Result<Lanes> {
        let (mut lanes, mut words) = (self.lanes(result)?.into_iter(), Lanes::new());
        for part in self.register_parts(self.type_of(result))? {
            words.extend(self.pack(lanes.by_ref().take(part.element_count()).collect(), part.element_bits()));
        }
        Ok(words)
    }
}
