//! Which registers hold a function's inputs when a wave starts.

use super::machine::Kind;
use crate::ir::{self, Convention, Function, Gpu, Module, Triple, Type};
use crate::object::{HIDDEN_SIZE, Inputs, Kernel};
use crate::opt::{Body, Home, Id, Input, Op};
use crate::target::{Chip, Features, Hazards, VGPRS, WaveSize};
use crate::{Error, Result};

/// How many of a pixel shader's VGPR parameters have a bit in `SPI_PS_INPUT_ADDR`.
const PS_INPUTS: u32 = 16;
const PS_PERSPECTIVE: u32 = 0xf;
const PS_BARYCENTRIC: u32 = 0x7f;
const PS_POSITION_W: u32 = 1 << 11;
/// Where a merged shader finds its scratch offset.
const MERGED_SCRATCH_OFFSET: u16 = 5;
/// The SGPRs that must be set up under [`Hazards::USER_SGPR_INIT16`].
const LEAST_INITIAL_SGPRS: u32 = 16;
/// The operand code of TTMP0.
const FIRST_TRAP_REGISTER: u16 = 108;

#[derive(Debug, Default)]
pub struct Abi {
    /// The inputs that are used, each with its first register.
    pub registers: Vec<(Id, Kind, u16)>,
    /// The inputs that are used and have no register of their own.
    pub fields: Vec<(Id, Field)>,
    /// The registers that the hardware loads.
    pub sgprs: u32,
    pub vgprs: u32,
    pub user_sgprs: u32,
    pub ps_input_ena: u32,
    pub ps_input_addr: u32,
    pub scratch: Option<Scratch>,
}

/// Some bits of a trap register or, without one, of v0.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub register: Option<u16>,
    pub offset: u32,
    pub width: u32,
}

/// What the scratch descriptor is made from.
#[derive(Clone, Copy, Debug)]
pub struct Scratch {
    pub base: ScratchBase,
    /// The SGPR with the wave's offset.
    pub offset: u16,
    /// The pair of SGPRs that FLAT_SCRATCH is made from, if generic pointers need it.
    pub flat: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScratchBase {
    /// The whole descriptor is in SGPRs from this one on.
    Descriptor(u16),
    /// Its first two words are.
    Address(u16),
    /// This pair is a plain address, without the descriptor's bit that interleaves the lanes.
    Pointer(u16),
    /// Its first two words are where this pair points.
    Indirect(u16),
    /// The loader writes its first two words into the code.
    Relocated,
    /// The hardware knows where scratch memory is, and there is no descriptor.
    Architected,
}

const ARCHITECTED_SCRATCH: Scratch = Scratch { base: ScratchBase::Architected, offset: 0, flat: None };

/// Where an id is, if it shares a register or comes in a trap register.
fn field_of(chip: &Chip, input: Input, is_alone_in_v0: bool) -> Option<Field> {
    let Input::System(op) = input else { return None };
    let (trap, offset, width) = match op {
        Gpu::WorkitemIdX | Gpu::WorkitemIdY | Gpu::WorkitemIdZ => {
            let offset = 10 * (op as u32 - Gpu::WorkitemIdX as u32);
            let is_packed = chip.has(Features::PACKED_ITEM_IDS) && !is_alone_in_v0;
            return is_packed.then_some(Field { register: None, offset, width: 10 });
        }
        Gpu::WorkgroupIdX => (9, 0, 32),
        Gpu::WorkgroupIdY => (7, 0, 16),
        Gpu::WorkgroupIdZ => (7, 16, 16),
        Gpu::WaveId => (8, 25, 5),
        _ => return None,
    };
    chip.has(Features::ARCHITECTED_GROUP_IDS).then_some(Field {
        register: Some(FIRST_TRAP_REGISTER + trap),
        offset,
        width,
    })
}

fn used_inputs(body: &Body) -> impl Iterator<Item = (Input, Id)> {
    body.inputs.iter().copied().filter(|&(_, id)| body[id].uses > 0)
}

/// A bit for each input of a pixel shader that some instruction of the IR has for an operand.
fn named_pixel_inputs(module: &Module, function: &Function) -> u32 {
    let inputs = function.params.iter().filter(|param| !param.in_sgprs).take(PS_INPUTS as usize);
    let mut named = 0;
    for value in function.blocks.iter().flat_map(|&block| module.instructions(block)) {
        module.for_each_operand(value, |operand| {
            if matches!(module[operand].op, ir::Op::Param(_)) {
                named |= inputs.clone().position(|input| input.value == operand).map_or(0, |bit| 1 << bit);
            }
        });
    }
    named
}

fn is_vector(input: Input, function: &Function) -> bool {
    match input {
        Input::Param { index, .. } => !function.params[index as usize].in_sgprs,
        Input::System(op) => matches!(op, Gpu::WorkitemIdX | Gpu::WorkitemIdY | Gpu::WorkitemIdZ),
    }
}

/// Makes the inputs that come in VGPRs divergent.
pub fn set_input_homes(body: &mut Body, function: &Function) {
    for index in 0..body.inputs.len() {
        let (input, id) = body.inputs[index];
        body.raise(id, if is_vector(input, function) { Home::Divergent } else { Home::Scalar });
    }
}

/// Enables the hidden arguments that the code loads, or all of them if a pointer to them may go elsewhere.
fn enable_hidden_arguments(body: &Body, kernel: &mut Kernel) {
    let Some(&(_, pointer)) = body.inputs.iter().find(|input| input.0 == Input::System(Gpu::KernargSegmentPtr)) else {
        return;
    };
    let (start, mut loads) = (i64::from(kernel.hidden_offset()), 0);
    let nodes = body.nest.order.iter().flat_map(|&block| &body.block(block).nodes);
    for &id in nodes.filter(|&&id| body[id].op == Op::Load && body.args(id) == [pointer]) {
        let access = body.access(id);
        let [first, end] =
            [0, access.size.into()].map(|bytes: i64| (i64::from(access.offset) + bytes - start).max(0) as u32);
        if end > 0 {
            kernel.use_hidden(first..end);
        }
        loads += 1;
    }
    if body.has_hidden_pointer && usize::from(body[pointer].uses) > loads.min(usize::from(u8::MAX) - 1) {
        kernel.use_hidden(0..HIDDEN_SIZE);
    }
}

impl Abi {
    pub fn lay_out_shader(
        &mut self,
        chip: &Chip,
        module: &Module,
        function: &Function,
        body: &Body,
        has_scratch: bool,
    ) -> Result<()> {
        self.registers.clear();
        self.find_fields(chip, body, false);
        (self.ps_input_ena, self.ps_input_addr) = (0, 0);
        let is_pixel_shader = function.convention == Convention::Ps;
        let parameters = || {
            let same = |a: &(Input, Id), b: &(Input, Id)| matches!((a.0, b.0), (Input::Param { index: a, .. }, Input::Param { index: b, .. }) if a == b);
            body.inputs.chunk_by(same).filter(|words| matches!(words[0].0, Input::Param { .. }))
        };
        let in_vgprs = || parameters().filter(|words| is_vector(words[0].0, function));
        let is_used = |words: &[(Input, Id)]| words.iter().any(|&(_, id)| body[id].uses > 0);
        self.vgprs = 0;
        if is_pixel_shader {
            let used: u32 = (0..PS_INPUTS).zip(in_vgprs()).map(|(bit, words)| u32::from(is_used(words)) << bit).sum();
            // radeonsi works these words out for itself, and knows nothing of what we fold away.
            let named = if module.triple == Triple::Bare { named_pixel_inputs(module, function) } else { 0 };
            self.vgprs = self.enable_pixel_inputs(used | named, function);
        }
        let skipped = if self.vgprs == 0 { self.ps_input_addr } else { self.ps_input_addr & !1 };
        for (bit, words) in (0..).zip(in_vgprs()) {
            if !is_pixel_shader || bit >= PS_INPUTS || skipped >> bit & 1 != 0 {
                self.vgprs = self.place(body, words, Kind::Vector, self.vgprs);
            }
        }
        // Under RADV, s[0:1] leads to the rings and to scratch memory.
        self.sgprs = if module.triple == Triple::Mesa3d { 2 } else { 0 };
        let rings = used_inputs(body).filter(|&(input, _)| input == Input::System(Gpu::ImplicitBufferPtr));
        self.registers.extend(rings.map(|(_, id)| (id, Kind::Scalar, 0)));
        for words in parameters().filter(|words| !is_vector(words[0].0, function)) {
            self.sgprs = self.place(body, words, Kind::Scalar, self.sgprs);
        }
        self.user_sgprs = self.sgprs;
        self.scratch = has_scratch.then(|| self.shader_scratch(chip, module.triple, function.convention));
        if self.sgprs > chip.limits.sgprs || self.vgprs > VGPRS {
            return Err(Error::limit("the parameters do not fit in the registers").at(function.origin));
        }
        Ok(())
    }

    fn find_fields(&mut self, chip: &Chip, body: &Body, is_alone_in_v0: bool) {
        self.fields.clear();
        self.fields
            .extend(used_inputs(body).filter_map(|(input, id)| Some((id, field_of(chip, input, is_alone_in_v0)?))));
    }

    /// The hardware hangs without barycentrics. Returns the VGPRs taken by a pair that is enabled only for that.
    fn enable_pixel_inputs(&mut self, used: u32, function: &Function) -> u32 {
        let reserved = function.attributes.ps_input_addr;
        let lacks =
            |inputs: u32| inputs & PS_BARYCENTRIC == 0 || inputs & PS_PERSPECTIVE == 0 && inputs & PS_POSITION_W != 0;
        let adds_pair = lacks(used | reserved);
        self.ps_input_addr = used | reserved | u32::from(adds_pair);
        self.ps_input_ena = used | u32::from(adds_pair);
        // radeonsi completes the word of a part once it has chosen the prolog, and expects it bare.
        if lacks(self.ps_input_ena) && function.result == Type::VOID {
            self.ps_input_ena |= 1 << self.ps_input_addr.trailing_zeros();
        }
        2 * u32::from(adds_pair)
    }

    fn place(&mut self, body: &Body, words: &[(Input, Id)], file: Kind, first: u32) -> u32 {
        let used = words.iter().zip(first..).filter(|((_, id), _)| body[*id].uses > 0);
        self.registers.extend(used.map(|(&(_, id), reg)| (id, file, reg as u16)));
        first + words.len() as u32
    }

    fn shader_scratch(&mut self, chip: &Chip, triple: Triple, convention: Convention) -> Scratch {
        if chip.has(Features::ARCHITECTED_SCRATCH) {
            return ARCHITECTED_SCRATCH;
        }
        let is_merged = chip.has(Features::MERGED_SHADERS) && matches!(convention, Convention::Hs | Convention::Gs);
        let offset = if is_merged { MERGED_SCRATCH_OFFSET } else { self.sgprs as u16 };
        self.sgprs = self.sgprs.max(u32::from(offset) + 1);
        let base = match (triple, convention) {
            (Triple::Mesa3d, Convention::Cs) => ScratchBase::Address(0),
            (Triple::Mesa3d, _) => ScratchBase::Indirect(0),
            _ => ScratchBase::Relocated,
        };
        Scratch { base, offset, flat: None }
    }

    /// Enables the inputs that the code uses.
    pub fn lay_out_kernel(
        &mut self,
        (chip, wave): (&Chip, WaveSize),
        triple: Triple,
        kernel: &mut Kernel,
        body: &Body,
        has_scratch: bool,
    ) {
        enable_hidden_arguments(body, kernel);
        let sets_up_scratch = has_scratch && !chip.has(Features::ARCHITECTED_SCRATCH);
        let mut inputs: Inputs = used_inputs(body).map(|(input, _)| kernel_input(input)).collect();
        if triple == Triple::Bare {
            inputs |= Inputs::CLASSIC;
        } else {
            inputs.set(Inputs::SCRATCH_DESCRIPTOR, sets_up_scratch);
        }
        inputs.set(Inputs::SCRATCH_OFFSET, sets_up_scratch);
        inputs.set(Inputs::FLAT_SCRATCH_INIT, sets_up_scratch && body.has_flat_frame);
        let is_padded = chip.suffers(Hazards::USER_SGPR_INIT16) && wave == WaveSize::Wave32;
        (kernel.inputs, kernel.padding) =
            (inputs, if is_padded { LEAST_INITIAL_SGPRS.saturating_sub(inputs.sgprs()) } else { 0 });

        let padding = |input| if Inputs::GROUP_IDS.contains(input) { kernel.padding } else { 0 };
        let register = |input| (inputs.register(input).unwrap_or(0) + padding(input)) as u16;
        let file = |input| if Inputs::ITEM_IDS.contains(input) { Kind::Vector } else { Kind::Scalar };
        let is_alone_in_v0 = inputs.vgprs() == 1;
        self.find_fields(chip, body, is_alone_in_v0);
        self.registers.clear();
        for (input, id) in used_inputs(body).filter(|&(input, _)| field_of(chip, input, is_alone_in_v0).is_none()) {
            self.registers.push((id, file(kernel_input(input)), register(kernel_input(input))));
        }
        let base = match triple {
            _ if !sets_up_scratch => ScratchBase::Architected,
            Triple::Bare => ScratchBase::Pointer(register(Inputs::SCRATCH_POINTER)),
            _ => ScratchBase::Descriptor(register(Inputs::SCRATCH_DESCRIPTOR)),
        };
        let flat = inputs.contains(Inputs::FLAT_SCRATCH_INIT).then(|| register(Inputs::FLAT_SCRATCH_INIT));
        self.scratch = has_scratch.then_some(Scratch { base, offset: register(Inputs::SCRATCH_OFFSET), flat });
        self.vgprs = if chip.has(Features::PACKED_ITEM_IDS) { 1 } else { inputs.vgprs() };
        (self.sgprs, self.user_sgprs) = (inputs.sgprs() + kernel.padding, kernel.user_sgprs());
        (self.ps_input_ena, self.ps_input_addr) = (0, 0);
    }
}

fn kernel_input(input: Input) -> Inputs {
    match input {
        Input::System(Gpu::DispatchPtr) => Inputs::DISPATCH_POINTER,
        Input::System(Gpu::QueuePtr) => Inputs::QUEUE_POINTER,
        Input::System(Gpu::DispatchId) => Inputs::DISPATCH_ID,
        Input::System(Gpu::WorkgroupIdX) => Inputs::GROUP_ID_X,
        Input::System(Gpu::WorkgroupIdY) => Inputs::GROUP_ID_Y,
        Input::System(Gpu::WorkgroupIdZ) => Inputs::GROUP_ID_Z,
        Input::System(Gpu::WorkitemIdX) => Inputs::ITEM_ID_X,
        Input::System(Gpu::WorkitemIdY) => Inputs::ITEM_ID_Y,
        Input::System(Gpu::WorkitemIdZ) => Inputs::ITEM_ID_Z,
        Input::System(Gpu::WaveId) => Inputs::empty(),
        _ => Inputs::KERNARG_POINTER,
    }
}
