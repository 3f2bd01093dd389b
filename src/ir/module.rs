//! A module owns every value, block and list in it, so that clearing it keeps all its memory.

use super::{
    Aggregate, Block, BlockData, Edges, Function, FunctionId, Inst, Layout, Op, Operands, Type, Value, limits,
};
use crate::target::Chip;
use crate::{Error, Result};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// Decides the ABI and the object format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Triple {
    /// `amdgcn--`, which radeonsi uses: the scratch descriptor comes by relocation.
    #[default]
    Bare,
    /// `amdgcn-mesa-mesa3d`, which RADV uses: s[0:1] leads to the scratch descriptor.
    Mesa3d,
    /// `amdgcn-amd-amdhsa`.
    Hsa,
    /// `r600--`, for the VLIW chips. Every pointer has 32 bits, and kernels have Mesa's classic layout.
    R600,
}

impl Triple {
    pub fn default_for(chip: &Chip) -> Self {
        if chip.vliw.is_some() { Self::R600 } else { Self::Bare }
    }
}

/// Of an HSA code object. The two differ only in the number in the ELF header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeObjectVersion {
    #[default]
    V5,
    V6,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    pub space: u16,
    pub align_log2: u8,
    pub is_constant: bool,
    /// Neither the host nor another object names it.
    pub is_local: bool,
    /// Absent for an external variable.
    pub initializer: Option<Value>,
    pub origin: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub text: String,
    pub constraints: String,
    pub side_effects: bool,
}

bitflags::bitflags! {
    /// What the Builder has put in a module that gives the middle end work.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u8 {
        const CALLS = 1 << 0;
        const ALLOCAS = 1 << 1;
        const GENERIC_ACCESSES = 1 << 2;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: Triple,
    pub code_object: CodeObjectVersion,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub values: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub asms: Vec<InlineAsm>,
    pub byte_strings: Vec<Vec<u8>>,
    /// `!range`: from the first bound up to the second, which is left out.
    pub ranges: FxHashMap<Value, (u64, u64)>,
    pub contents: Contents,
    pub(super) operands: Vec<Value>,
    pub(super) edges: Vec<(Block, Value)>,
    aggregates: Vec<AggregateData>,
    aggregate_types: FxHashMap<Aggregate, Type>,
}

#[derive(Clone, Debug)]
struct AggregateData {
    aggregate: Aggregate,
    layout: Layout,
    field_offsets: Vec<u32>,
    depth: u32,
    scalars: u32,
}

impl std::ops::Index<Value> for Module {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

impl Module {
    pub fn clear(&mut self) {
        (self.triple, self.code_object) = Default::default();
        self.functions.clear();
        self.globals.clear();
        self.values.clear();
        self.blocks.clear();
        self.asms.clear();
        self.byte_strings.clear();
        self.ranges.clear();
        self.contents = Contents::empty();
        self.operands.clear();
        self.edges.clear();
        self.aggregates.clear();
        self.aggregate_types.clear();
    }

    /// The type of a pointer under the module's triple.
    #[inline]
    pub fn pointer(&self, space: u16) -> Type {
        if self.triple == Triple::R600 { Type::short_pointer(space) } else { Type::pointer(space) }
    }

    pub fn operands(&self, list: Operands) -> &[Value] {
        &self.operands[list.start as usize..][..list.len as usize]
    }

    pub fn edges(&self, list: Edges) -> &[(Block, Value)] {
        &self.edges[list.start as usize..][..list.len as usize]
    }

    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Value> {
        std::iter::successors(self.blocks[block].first.expand(), |&value| self[value].next.expand())
    }

    /// One for each edge, so a block may come twice.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let (direct, cases) = match self.blocks[block].last.map(|last| self[last].op) {
            Some(Op::Jump(target)) => ([Some(target), None], &[][..]),
            Some(Op::Branch(_, yes, no)) => ([Some(yes), Some(no)], &[][..]),
            Some(Op::Switch(edges)) => ([None, None], self.edges(edges)),
            _ => ([None, None], &[][..]),
        };
        direct.into_iter().flatten().chain(cases.iter().map(|&(target, _)| target))
    }

    /// The bits of a scalar constant of up to 64 bits.
    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Bits(low, high) => Some(u64::from(low) | u64::from(high) << 32),
            Op::Zero => Some(0),
            _ => None,
        }
    }

    pub fn aggregate_type(&mut self, aggregate: Aggregate) -> Result<Type> {
        if let Some(&known) = self.aggregate_types.get(&aggregate) {
            return Ok(known);
        }
        if self.aggregates.len() == limits::AGGREGATE_TYPES {
            return Err(Error::limit(format!(
                "a module has at most {} struct and array types",
                limits::AGGREGATE_TYPES
            )));
        }
        let index = self.aggregates.len() as u16;
        let (depth, scalars) = self.measure(&aggregate)?;
        let (layout, field_offsets) =
            self.lay_out(&aggregate).ok_or_else(|| Error::limit("a type must be smaller than 4 GiB"))?;
        self.aggregate_types.insert(aggregate.clone(), Type::aggregate(index));
        self.aggregates.push(AggregateData { aggregate, layout, field_offsets, depth, scalars });
        Ok(Type::aggregate(index))
    }

    pub fn struct_type(&mut self, fields: &[Type]) -> Result<Type> {
        self.aggregate_type(Aggregate::Struct { fields: fields.to_vec(), packed: false })
    }

    /// How deep an aggregate nests, and its scalars. An empty member counts as one, since walking it takes time too.
    fn measure(&self, aggregate: &Aggregate) -> Result<(u32, u32)> {
        let (members, copies) = match aggregate {
            Aggregate::Array { element, length } => (std::slice::from_ref(element), *length),
            Aggregate::Struct { fields, .. } => (fields.as_slice(), 1),
        };
        let (mut depth, mut scalars) = (0, 0u32);
        for &member in members {
            if !member.is_sized() {
                return Err(Error::invalid(format!("a struct or an array cannot hold {}", self.type_name(member))));
            }
            depth = depth.max(member.aggregate_index().map_or(0, |index| self.aggregates[index].depth));
            scalars = scalars.saturating_add(self.scalar_count(member).max(1));
        }
        if depth >= limits::NESTING {
            return Err(Error::limit(format!("types may nest at most {} deep", limits::NESTING)));
        }
        Ok((depth + 1, scalars.saturating_mul(copies)))
    }

    pub(super) fn scalar_count(&self, ty: Type) -> u32 {
        ty.aggregate_index().map_or(ty.element_count() as u32, |index| self.aggregates[index].scalars)
    }

    /// Every struct and array type, each after its members.
    pub fn aggregate_types(&self) -> impl Iterator<Item = Type> {
        (0..self.aggregates.len()).map(|index| Type::aggregate(index as u16))
    }

    fn lay_out(&self, aggregate: &Aggregate) -> Option<(Layout, Vec<u32>)> {
        match aggregate {
            Aggregate::Array { element, length } => {
                let element = self.layout(*element);
                Some((Layout { size: element.size.checked_mul(*length)?, ..element }, Vec::new()))
            }
            Aggregate::Struct { fields, packed } => {
                let (mut size, mut align, mut offsets) = (0u32, 1, Vec::with_capacity(fields.len()));
                for field in fields.iter().map(|&field| self.layout(field)) {
                    let field_align = if *packed { 1 } else { field.align };
                    let offset = size.checked_next_multiple_of(field_align)?;
                    offsets.push(offset);
                    (size, align) = (offset.checked_add(field.size)?, align.max(field_align));
                }
                Some((Layout { size: size.checked_next_multiple_of(align)?, align }, offsets))
            }
        }
    }

    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        ty.aggregate_index().map(|index| &self.aggregates[index].aggregate)
    }

    /// The type and the byte offset of a struct's field or an array's element.
    pub fn member(&self, ty: Type, index: u32) -> Option<(Type, u32)> {
        let data = &self.aggregates[ty.aggregate_index()?];
        match &data.aggregate {
            Aggregate::Array { element, length } => {
                (index < *length).then(|| (*element, index * self.layout(*element).size))
            }
            Aggregate::Struct { fields, .. } => {
                fields.get(index as usize).map(|&field| (field, data.field_offsets[index as usize]))
            }
        }
    }

    pub fn layout(&self, ty: Type) -> Layout {
        if let Some(index) = ty.aggregate_index() {
            return self.aggregates[index].layout;
        }
        let bytes = ty.bits().div_ceil(8);
        let natural = bytes.next_power_of_two();
        let align = if ty.is_vector() || ty.address_space().is_some() { natural } else { natural.min(8) };
        Layout { size: bytes.next_multiple_of(align), align }
    }
}
