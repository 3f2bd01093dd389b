//! Functions, their parameters and their attributes.

use super::{Type, Value};
use crate::target::WaveSize;
use cranelift_entity::{entity_impl, packed_option::PackedOption};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// The ends of a block's chain of instructions: phis first, a terminator last.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockData {
    pub first: PackedOption<Value>,
    pub last: PackedOption<Value>,
    /// The function that the Builder has put it in.
    pub function: PackedOption<FunctionId>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub convention: Convention,
    pub result: Type,
    pub params: Vec<Param>,
    /// What the host calls the parameters of a kernel. It may be shorter than they are.
    pub param_names: Vec<String>,
    /// The entry block first. A declaration has none.
    pub blocks: Vec<Block>,
    pub attributes: Attributes,
    pub origin: u32,
}

impl Function {
    /// Whether it is a shader or a kernel with a body.
    pub fn is_entry_point(&self) -> bool {
        self.convention != Convention::Callable && !self.blocks.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    /// No entry point: a function that others call.
    Callable,
    Kernel,
    Ls,
    Hs,
    Es,
    Gs,
    Vs,
    Ps,
    Cs,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub value: Value,
    /// `inreg`: a shader receives it in SGPRs.
    pub in_sgprs: bool,
    pub noalias: bool,
    pub readonly: bool,
    /// The alignment of what a pointer points at.
    pub align_log2: u8,
    pub pointee: Pointee,
}

impl Param {
    /// Whether nothing writes what the function reads through it.
    pub fn is_constant(&self) -> bool {
        self.noalias && self.readonly
    }
}

/// What a pointer parameter stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pointee {
    #[default]
    Unknown,
    /// `byval`: a copy that the callee owns.
    ByValue(Type),
    /// `byref`: a kernel argument, read in place.
    ByReference(Type),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The chip's default if absent.
    pub wave: Option<WaveSize>,
    /// A workgroup stays on one compute unit.
    pub cu_mode: bool,
    pub float_mode: FloatMode,
    /// The least and the most work-items of a group.
    pub group_size: Option<(u32, u32)>,
    /// `!reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    /// The upper half of every address in [`space::CONSTANT_32BIT`](super::space::CONSTANT_32BIT).
    pub address_high_bits: u32,
    /// The bytes of GDS that the function may use; all that the driver allocates if absent.
    pub gds_size: Option<u32>,
    /// `InitialPSInputAddr`: inputs that keep their registers even if unused.
    pub ps_input_addr: u32,
    /// LLVM takes a pixel shader to export colour, and not depth, unless told.
    pub color_export: Option<bool>,
    pub depth_export: Option<bool>,
    /// A prolog's results are needed in helper lanes too.
    pub wqm_outputs: bool,
    /// The function uses a vector of bytes as a descriptor, as shaders did in 2013.
    pub byte_descriptors: bool,
}

impl Attributes {
    /// Whether an argument or a result of this type is a descriptor, whose bytes share registers. Other bytes have one each.
    pub fn is_byte_descriptor(&self, ty: Type) -> bool {
        self.byte_descriptors && ty.element() == Type::I8 && matches!(ty.element_count(), 16 | 32)
    }
}

/// The MODE register at the start of a wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatMode {
    /// f32 denormals become zero, in operands and in results.
    pub flush_f32: bool,
    /// The same for f16 and f64, which share one setting.
    pub flush_f16_f64: bool,
    pub round_f32: Rounding,
    pub round_f16_f64: Rounding,
}

/// With the hardware's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    NearestEven,
    Up,
    Down,
    TowardZero,
}
