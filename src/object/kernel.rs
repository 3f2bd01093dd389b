//! How a kernel is launched: its arguments in memory, and the registers that the hardware fills.

use crate::ir::{Function, Module, Param, Pointee, Triple, limits, space};
use crate::{Error, Result};
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Kernel {
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// Where the explicit arguments end.
    explicit_size: u32,
    hidden_align: u32,
    /// Of the whole argument segment.
    pub kernarg_align: u32,
    pub hidden: Hidden,
    pub inputs: Inputs,
    /// User SGPRs that hold nothing, between the enabled ones and the system's.
    pub padding: u32,
    pub max_group_size: u32,
    pub required_group_size: Option<[u32; 3]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Empty if it has none.
    pub name: String,
    /// In bytes from the argument pointer.
    pub offset: u32,
    pub size: u32,
    pub kind: ArgumentKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    Value,
    /// A pointer that the host supplies.
    Buffer {
        space: u16,
        read_only: bool,
    },
    /// A pointer to LDS that the runtime allocates behind the kernel's own.
    Lds {
        pointee_align: u32,
    },
}

/// In Mesa's classic layout the group counts, global sizes and group sizes come before the arguments.
pub const CLASSIC_HEADER_SIZE: u32 = 36;
/// The block that an HSA runtime fills behind the explicit arguments.
pub const HIDDEN_SIZE: u32 = 256;
const HIDDEN_ALIGN: u32 = 8;
/// Far above what any runtime passes, and low enough that no offset overflows.
const MOST_ARGUMENT_BYTES: u32 = 1 << 30;

impl Kernel {
    /// Lays out a function's arguments. No input or hidden argument is enabled yet.
    pub fn new(module: &Module, function: &Function) -> Result<Self> {
        let header = if matches!(module.triple, Triple::Bare | Triple::R600) { CLASSIC_HEADER_SIZE } else { 0 };
        let (mut end, mut kernarg_align) = (0u32, 4);
        let mut arguments = Vec::with_capacity(function.params.len());
        for (index, param) in function.params.iter().enumerate() {
            let (kind, size, align) = classify(module, param);
            // Alignment counts from the first argument, not from the header.
            let offset = end.next_multiple_of(align);
            end = offset.saturating_add(size);
            if end > MOST_ARGUMENT_BYTES {
                return Err(Error::limit("a kernel may have at most 1 GiB of arguments").at(function.origin));
            }
            kernarg_align = kernarg_align.max(align);
            arguments.push(Argument {
                name: function.param_names.get(index).cloned().unwrap_or_default(),
                offset: header + offset,
                size,
                kind,
            });
        }
        Ok(Self {
            arguments,
            explicit_size: header + end,
            hidden_align: if module.triple == Triple::R600 { 4 } else { HIDDEN_ALIGN },
            kernarg_align,
            hidden: Hidden::empty(),
            inputs: Inputs::empty(),
            padding: 0,
            max_group_size: function.attributes.group_size.map_or(limits::GROUP_ITEMS, |(_, most)| most),
            required_group_size: function.attributes.required_group_size,
        })
    }

    /// The SGPRs that the driver fills.
    pub fn user_sgprs(&self) -> u32 {
        self.inputs.user_sgprs() + self.padding
    }

    /// Where `llvm.amdgcn.implicitarg.ptr` points, in bytes from the argument pointer.
    pub fn hidden_offset(&self) -> u32 {
        self.explicit_size.next_multiple_of(self.hidden_align)
    }

    /// Asks for what lies in these bytes of the hidden block: `0..HIDDEN_SIZE` if the code may read anywhere.
    pub fn use_hidden(&mut self, bytes: Range<u32>) {
        let read = HIDDEN_ARGUMENTS.iter().filter(|row| row.offset < bytes.end && bytes.start < row.offset + row.size);
        self.hidden |= read.map(|row| row.group).collect::<Hidden>() | Hidden::GRID;
    }

    /// The hidden arguments that are enabled, in their order in memory.
    pub fn hidden_arguments(&self) -> impl Iterator<Item = &'static HiddenArgument> {
        HIDDEN_ARGUMENTS.iter().filter(|row| self.hidden.contains(row.group))
    }

    /// The bytes that the argument pointer must lead to.
    pub fn kernarg_size(&self) -> u32 {
        if self.hidden.is_empty() { self.explicit_size.next_multiple_of(4) } else { self.hidden_offset() + HIDDEN_SIZE }
    }
}

/// A parameter's kind, size and alignment in the argument segment.
fn classify(module: &Module, param: &Param) -> (ArgumentKind, u32, u32) {
    let stated_align = 1 << param.align_log2.min(30);
    if let Pointee::ByReference(ty) = param.pointee {
        let layout = module.layout(ty);
        return (ArgumentKind::Value, layout.size, if param.align_log2 == 0 { layout.align } else { stated_align });
    }
    let ty = module[param.value].ty;
    let kind = match ty.address_space().filter(|_| !ty.is_vector()) {
        None => ArgumentKind::Value,
        Some(space::LDS) => ArgumentKind::Lds { pointee_align: stated_align },
        Some(space) => ArgumentKind::Buffer { space, read_only: param.is_constant() },
    };
    let layout = module.layout(ty);
    (kind, layout.size, layout.align)
}

bitflags::bitflags! {
    /// Hidden arguments, in the groups that are asked for together.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Hidden: u16 {
        /// The sizes and offsets of the launch, which come whenever anything does.
        const GRID = 1 << 0;
        const PRINTF = 1 << 1;
        const HOSTCALL = 1 << 2;
        const MULTIGRID = 1 << 3;
        const HEAP = 1 << 4;
        const DEFAULT_QUEUE = 1 << 5;
        const COMPLETION_ACTION = 1 << 6;
        const DYNAMIC_LDS_SIZE = 1 << 7;
        /// The upper halves of generic addresses of private memory and LDS, for chips with no register for them.
        const APERTURES = 1 << 8;
        const QUEUE = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct HiddenArgument {
    /// Its `.value_kind` in the metadata.
    pub name: &'static str,
    /// In bytes from [`Kernel::hidden_offset`].
    pub offset: u32,
    pub size: u32,
    pub group: Hidden,
}

macro_rules! hidden_arguments {
    ($($offset:literal $size:literal $group:ident $name:ident)*) => {
        &[$(HiddenArgument {
            name: concat!("hidden_", stringify!($name)),
            offset: $offset,
            size: $size,
            group: Hidden::$group,
        }),*]
    };
}

/// The hidden block of code object version 5.
pub const HIDDEN_ARGUMENTS: &[HiddenArgument] = hidden_arguments! {
      0 4 GRID block_count_x
      4 4 GRID block_count_y
      8 4 GRID block_count_z
     12 2 GRID group_size_x
     14 2 GRID group_size_y
     16 2 GRID group_size_z
     18 2 GRID remainder_x
     20 2 GRID remainder_y
     22 2 GRID remainder_z
     40 8 GRID global_offset_x
     48 8 GRID global_offset_y
     56 8 GRID global_offset_z
     64 2 GRID grid_dims
     72 8 PRINTF printf_buffer
     80 8 HOSTCALL hostcall_buffer
     88 8 MULTIGRID multigrid_sync_arg
     96 8 HEAP heap_v1
    104 8 DEFAULT_QUEUE default_queue
    112 8 COMPLETION_ACTION completion_action
    120 4 DYNAMIC_LDS_SIZE dynamic_lds_size
    192 4 APERTURES private_base
    196 4 APERTURES shared_base
    200 8 QUEUE queue_ptr
};

bitflags::bitflags! {
    /// What a wave finds in its registers. The enabled SGPR inputs are packed from s0 on, in this order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Inputs: u16 {
        /// The buffer descriptor of the queue's scratch memory.
        const SCRATCH_DESCRIPTOR = 1 << 0;
        const DISPATCH_POINTER = 1 << 1;
        const QUEUE_POINTER = 1 << 2;
        const KERNARG_POINTER = 1 << 3;
        const DISPATCH_ID = 1 << 4;
        const FLAT_SCRATCH_INIT = 1 << 5;
        const SCRATCH_SIZE = 1 << 6;
        /// The address of scratch memory, in Mesa's classic layout only.
        const SCRATCH_POINTER = 1 << 7;
        const GROUP_ID_X = 1 << 8;
        const GROUP_ID_Y = 1 << 9;
        const GROUP_ID_Z = 1 << 10;
        const GROUP_INFO = 1 << 11;
        /// The wave's offset in scratch memory. The hardware loads it for any kernel that has scratch.
        const SCRATCH_OFFSET = 1 << 12;
        /// v0, which is loaded whether it is asked for or not.
        const ITEM_ID_X = 1 << 13;
        /// v1.
        const ITEM_ID_Y = 1 << 14;
        /// v2, which brings v1 with it.
        const ITEM_ID_Z = 1 << 15;
    }
}

impl Inputs {
    /// The user SGPRs of Mesa's classic layout.
    pub const CLASSIC: Self = Self::KERNARG_POINTER.union(Self::SCRATCH_POINTER);
    pub const GROUP_IDS: Self = Self::GROUP_ID_X.union(Self::GROUP_ID_Y).union(Self::GROUP_ID_Z);
    pub const ITEM_IDS: Self = Self::ITEM_ID_X.union(Self::ITEM_ID_Y).union(Self::ITEM_ID_Z);

    /// The first register of one input if it is enabled: a VGPR for [`Self::ITEM_IDS`], otherwise an SGPR.
    pub fn register(self, input: Self) -> Option<u32> {
        self.contains(input).then(|| match Self::ITEM_IDS.iter().position(|id| id == input) {
            Some(vgpr) => vgpr as u32,
            None => self.before(input).sgprs(),
        })
    }

    /// The SGPRs that these inputs take. For one input, that is its width.
    pub fn sgprs(self) -> u32 {
        let width = |input| match input {
            Self::SCRATCH_DESCRIPTOR => 4,
            Self::DISPATCH_POINTER | Self::QUEUE_POINTER | Self::KERNARG_POINTER | Self::SCRATCH_POINTER => 2,
            Self::DISPATCH_ID | Self::FLAT_SCRATCH_INIT => 2,
            _ => 1,
        };
        self.difference(Self::ITEM_IDS).iter().map(width).sum()
    }

    /// The SGPRs whose values come from the driver and not from the hardware.
    pub fn user_sgprs(self) -> u32 {
        self.before(Self::GROUP_ID_X).sgprs()
    }

    /// The VGPRs that the hardware loads.
    pub fn vgprs(self) -> u32 {
        Self::ITEM_IDS.iter().filter_map(|id| self.register(id)).max().unwrap_or(0) + 1
    }

    fn before(self, input: Self) -> Self {
        Self::from_bits_retain(self.bits() & input.bits().wrapping_sub(1))
    }
}
