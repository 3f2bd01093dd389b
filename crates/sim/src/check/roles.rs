//! What each word of input is for, found by walking back from the instructions that use it.
//!
//! The world then gives each word a value that suits its role, at the moment when it is first loaded.

use crate::interpreter::{Format, Plan, Site, Slot};
use amdgcn::ir::*;
use amdgcn::target::Features;
use cranelift_entity::SecondaryMap;

/// A word with several uses takes the last of their roles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is only copied.
    #[default]
    Data,
    /// An integer that becomes a float.
    Number,
    /// Bit fields that become floats.
    Packed,
    /// A count, an index or a choice.
    Integer,
    /// Bit fields that are such integers.
    Fields,
    /// An integer that must not be zero.
    Divisor,
    /// Two 16-bit floats.
    Halves,
    Float,
    /// The upper word of a double.
    Double,
    /// Bytes that are added to an address, or the lower word of a pointer.
    Offset,
    /// The roles from here on have only one kind of value that will do. This one is any word of an image's or a
    /// sampler's descriptor but the type.
    Opaque,
    /// The M0 of interpolation.
    Primitives,
    /// A 32-bit pointer.
    Table,
    /// The upper word of a pointer or of a buffer's address.
    Region {
        strided: bool,
        /// As the attribute ring is.
        swizzled: bool,
    },
    Records,
    BufferFormat {
        indexed: bool,
    },
    /// The word of an image's descriptor that holds its type, with the number of its [`Dim`].
    ImageType(u8),
}

impl Role {
    pub fn is_structural(self) -> bool {
        self >= Self::Opaque
    }
}

pub type Roles = SecondaryMap<Site, Role>;

pub fn roles(plan: &Plan) -> Roles {
    let mut finder = Finder { plan, roles: Roles::new(), pending: Vec::new() };
    for param in plan.entry.params.iter().filter(|param| plan.module[param.value].ty.address_space().is_some()) {
        finder.pointer(param.value);
    }
    plan.steps().for_each(|value| finder.seed(value));
    while let Some(site) = finder.pending.pop() {
        finder.spread(site);
    }
    // What is the same for a whole draw or dispatch is more often a size than a set of fields.
    for (site, role) in finder.roles.iter_mut().filter(|(_, role)| **role == Role::Fields) {
        *role = if is_setting(plan, plan.slots[site.slot()].producer) { Role::Integer } else { Role::Fields };
    }
    finder.roles
}

/// Whether an input is likely to be the same in all lanes.
pub fn is_setting(plan: &Plan, input: Value) -> bool {
    match plan.module[input].op {
        Op::Load(_, pointer) => {
            matches!(plan.module[pointer].ty.address_space(), Some(space::CONSTANT | space::CONSTANT_32BIT))
        }
        Op::Param(_) => {
            plan.entry.convention == Convention::Kernel
                || plan.entry.params.iter().any(|param| param.value == input && param.in_sgprs)
        }
        op => matches!(op, Op::Intrinsic(Intrinsic::Gpu(Gpu::SBufferLoad), _)),
    }
}

struct Finder<'a> {
    plan: &'a Plan<'a>,
    roles: Roles,
    pending: Vec<Site>,
}

impl Finder<'_> {
    fn give(&mut self, site: Site, role: Role) {
        if role > self.roles[site] && 32 * site.half() < self.plan.slots[site.slot()].part.bits {
            self.roles[site] = role;
            self.pending.push(site);
        }
    }

    fn all(&mut self, value: Value, role: Role) {
        self.words(value, |_| role);
    }

    /// Gives the low word of each part a role.
    fn words(&mut self, value: Value, role: impl Fn(usize) -> Role) {
        self.plan.parts(value).iter().enumerate().for_each(|(index, slot)| self.give(slot.site(0), role(index)));
    }

    fn pointer(&mut self, value: Value) {
        let is_table = match self.plan.module[value].ty.address_space() {
            Some(space::GLOBAL | space::CONSTANT) => self.plan.module.triple == Triple::R600,
            space => space == Some(space::CONSTANT_32BIT),
        };
        self.all(value, if is_table { Role::Table } else { Role::Offset });
        self.plan
            .parts(value)
            .iter()
            .for_each(|slot| self.give(slot.site(1), Role::Region { strided: false, swizzled: false }));
    }

    fn buffer(&mut self, resource: Value, indexed: bool, swizzled: bool) {
        let roles =
            [Role::Offset, Role::Region { strided: indexed, swizzled }, Role::Records, Role::BufferFormat { indexed }];
        self.words(resource, |index| roles[index]);
    }

    /// Whether a cache policy says so, on the chips that have an attribute ring.
    fn is_swizzled(&self, policy: Value) -> bool {
        let bit = if self.plan.chip.has(Features::CACHE_SCOPES) { 6 } else { 3 };
        self.plan.chip.has(Features::NGG_ONLY) && self.plan.module.constant_bits(policy).unwrap_or(0) >> bit & 1 != 0
    }

    /// Gives the operands that are floats their role, and the others `otherwise`.
    fn operands(&mut self, value: Value, otherwise: Role) {
        let plan = self.plan;
        plan.module.for_each_operand(value, |operand| match plan.module[operand].ty {
            ty if !ty.is_float() => self.all(operand, otherwise),
            ty if Format::of(ty) == Format::Double => {
                self.all(operand, Role::Packed);
                plan.parts(operand).iter().for_each(|slot| self.give(slot.site(1), Role::Double));
            }
            ty => self.all(operand, if ty.element_bits() == 16 { Role::Halves } else { Role::Float }),
        });
    }

    fn seed(&mut self, value: Value) {
        let module = self.plan.module;
        match module[value].op {
            Op::Load(_, pointer)
            | Op::Store(_, pointer, _)
            | Op::AtomicRmw(_, _, pointer, _)
            | Op::CmpXchg(_, pointer, ..) => {
                self.pointer(pointer);
            }
            Op::Gep(ty, operands) => {
                let role = if module.layout(ty).size == 1 { Role::Offset } else { Role::Integer };
                module.operands(operands)[1..].iter().for_each(|&index| self.all(index, role));
            }
            Op::ICmp(..) | Op::Switch(_) => self.operands(value, Role::Integer),
            Op::ExtractElement(_, index) | Op::InsertElement(_, _, index) => self.all(index, Role::Integer),
            Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, _, amount) => self.all(amount, Role::Integer),
            Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, _, divisor) => {
                self.all(divisor, Role::Divisor)
            }
            Op::Cast(CastOp::SiToFp | CastOp::UiToFp, source) => self.all(source, Role::Number),
            Op::Cast(CastOp::Bitcast, _) | Op::Select(..) | Op::Call(..) | Op::Return(_) => {}
            Op::Intrinsic(intrinsic, operands) => self.seed_intrinsic(value, intrinsic, module.operands(operands)),
            _ => self.operands(value, Role::Data),
        }
    }

    fn seed_intrinsic(&mut self, value: Value, intrinsic: Intrinsic, operands: &[Value]) {
        match intrinsic {
            Intrinsic::Buffer(op) => {
                let operands = op.operands(operands);
                self.buffer(operands.resource, op.indexed, op.indexed && self.is_swizzled(operands.cache));
                operands.index.into_iter().for_each(|index| self.all(index, Role::Integer));
                [operands.offset, operands.scalar_offset].into_iter().for_each(|offset| self.all(offset, Role::Offset));
            }
            Intrinsic::Image(op) => {
                let operands = op.operands(operands);
                let word = |index| if index == 3 { Role::ImageType(op.dim as u8) } else { Role::Opaque };
                self.words(operands.resource, word);
                operands.sampler.into_iter().for_each(|sampler| self.all(sampler, Role::Opaque));
                self.operands(value, Role::Integer);
            }
            Intrinsic::Gpu(Gpu::SBufferLoad) => {
                self.buffer(operands[0], false, false);
                self.all(operands[1], Role::Offset);
            }
            Intrinsic::Gpu(Gpu::InterpMov | Gpu::LdsParamLoad) => self.operands(value, Role::Primitives),
            Intrinsic::Gpu(Gpu::InterpInregP10F16 | Gpu::InterpInregP2F16) => {
                self.all(operands[0], Role::Halves);
                self.all(operands[1], Role::Float);
            }
            Intrinsic::Gpu(Gpu::GlobalOrderedAdd) => self.pointer(operands[0]),
            Intrinsic::Gpu(gpu @ (Gpu::InterpP1 | Gpu::InterpP2 | Gpu::InterpP1F16 | Gpu::InterpP2F16)) => {
                self.operands(value, Role::Primitives);
                self.all(value, if matches!(gpu, Gpu::InterpP1 | Gpu::InterpP2) { Role::Float } else { Role::Halves });
            }
            Intrinsic::Math(Math::Memcpy | Math::Memmove | Math::Memset) => {
                let is_pointer = |operand: &&Value| self.plan.module[**operand].ty.address_space().is_some();
                let pointers: Vec<Value> = operands.iter().filter(is_pointer).copied().collect();
                pointers.into_iter().for_each(|pointer| self.pointer(pointer));
                self.operands(value, Role::Integer);
            }
            // Mesa divides integers by way of a reciprocal.
            Intrinsic::Gpu(Gpu::Rcp) => match self.plan.module[self.plan.producer(operands[0])].op {
                Op::Cast(CastOp::SiToFp | CastOp::UiToFp, divisor) => self.all(divisor, Role::Divisor),
                _ => self.operands(value, Role::Data),
            },
            Intrinsic::Gpu(Gpu::ICmp) => self.operands(value, Role::Integer),
            Intrinsic::Gpu(Gpu::Export | Gpu::ExportCompressed) => {}
            _ => self.operands(value, Role::Data),
        }
    }

    /// Hands a site's role to the sites from which its producer makes it.
    fn spread(&mut self, site: Site) {
        let (plan, role) = (self.plan, self.roles[site]);
        let (slot, module) = (plan.slots[site.slot()], plan.module);
        let (value, count) = (slot.producer, plan.parts(slot.producer).len());
        let mut pass = |operand: Value, role: Role| {
            if !plan.parts(operand).is_empty() {
                self.give(plan.matching_part(operand, slot.index as usize, count).site(site.half()), role);
            }
        };
        // What is left of the role when the word is a result of arithmetic, and when it is cut from a wider one.
        let (scaled, cut) = match role {
            Role::Number | Role::Packed => (role, Role::Packed),
            Role::Halves => (Role::Packed, role),
            Role::Float | Role::Double => (Role::Packed, Role::Packed),
            Role::Fields | Role::Divisor => (role, role),
            Role::Integer | Role::Offset => (Role::Integer, Role::Fields),
            _ => (Role::Data, Role::Data),
        };
        match module[value].op {
            Op::Phi(_) | Op::Freeze(_) => module.for_each_operand(value, |operand| pass(operand, role)),
            Op::Select(_, yes, no) => [yes, no].into_iter().for_each(|operand| pass(operand, role)),
            Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, a, b) => {
                let is_mask = matches!(module[value].op, Op::Binary(BinaryOp::And, ..));
                pass(a, if is_mask && matches!(role, Role::Number | Role::Integer) { cut } else { role });
                pass(b, if role == Role::Table { Role::Offset } else { role });
            }
            Op::Binary(BinaryOp::LShr | BinaryOp::AShr, a, _) | Op::Cast(CastOp::Trunc, a) => {
                pass(a, if role >= Role::Integer && matches!(module[value].op, Op::Cast(..)) { role } else { cut });
            }
            Op::Binary(_, a, b) if !module[value].ty.is_float() => [a, b].into_iter().for_each(|x| pass(x, scaled)),
            Op::Cast(CastOp::Bitcast, source) => self.spread_over_bits(site, source),
            Op::Cast(
                CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast,
                source,
            ) => {
                pass(source, role);
            }
            Op::Gep(_, operands) => pass(module.operands(operands)[0], role),
            Op::Intrinsic(Intrinsic::Gpu(Gpu::UBfe | Gpu::SBfe), operands) => pass(module.operands(operands)[0], cut),
            Op::Intrinsic(intrinsic @ (Intrinsic::Math(_) | Intrinsic::Gpu(_)), operands)
                if intrinsic != Intrinsic::Gpu(Gpu::SBufferLoad) =>
            {
                let alike = module.operands(operands).iter().filter(|&&operand| module[operand].ty == module[value].ty);
                alike.for_each(|&operand| pass(operand, role));
            }
            _ => {}
        }
    }

    /// Through a bitcast that cuts or joins parts.
    fn spread_over_bits(&mut self, site: Site, source: Value) {
        let (plan, role) = (self.plan, self.roles[site]);
        let part = plan.slots[site.slot()].part;
        let (start, width) = (part.offset + 32 * site.half(), part.bits.min(32));
        let words = |&slot: &Slot| (0..plan.slots[slot].part.bits.div_ceil(32)).map(move |half| (slot, half));
        let mut offset = 0;
        for (slot, half) in plan.parts(source).iter().flat_map(words) {
            let bits = (plan.slots[slot].part.bits - 32 * half).min(32);
            if offset < start + width && start < offset + bits {
                let is_kept = bits == width
                    || matches!(role, Role::Integer | Role::Fields)
                    || role == Role::Halves && bits > width
                    || role >= Role::Offset && plan.entry.attributes.is_byte_descriptor(plan.module[source].ty);
                self.give(slot.site(half), if is_kept { role } else { Role::Packed });
            }
            offset += bits;
        }
    }
}
