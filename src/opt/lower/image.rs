//! Image operations: their addresses packed as the hardware reads them, less the operands that change nothing.

use super::values::Lanes;
use super::{Lowerer, Slot};
use crate::ir::{ImageKind, ImageOp, ImageOperands, ImageVariant as Variant, Inst, Type, Value};
use crate::opt::{Format, Id, Image, Marks, Op, Traits};
use crate::target::Features;
use crate::{Error, Result};

impl Lowerer<'_> {
    pub(super) fn image(&mut self, mut op: ImageOp, operands: &[Value], inst: &Inst) -> Result<Slot> {
        let mut operands = op.operands(operands);
        self.drop_idle_operands(&mut op, &mut operands);
        let mut traits = self.cache_traits(operands.cache, inst.flags) - Traits::SWIZZLED;
        let address = self.image_address(&operands, &mut traits)?;
        let (texel, has_status) = self.texel_type(operands.data.map_or(inst.ty, |data| self.type_of(data)))?;
        let is_d16 = texel.element_bits() == 16;
        let failure = if has_status { self.immediate(operands.texfail) } else { 0 };
        traits.set(Traits::D16, is_d16);
        traits.set(Traits::TFE, failure & 1 != 0);
        traits.set(Traits::LWE, failure & 2 != 0);
        traits.set(Traits::UNORM, operands.unorm.is_none_or(|unorm| self.immediate(unorm) != 0));

        let atomic_words = (1 + u32::from(operands.compare_data.is_some())) * texel.bits() / 32;
        let mut dmask = operands.dmask.map_or(crate::opt::low_mask(atomic_words), |dmask| self.immediate(dmask));
        let whole_texel = op.kind == ImageKind::Gather4
            || op.kind == ImageKind::MsaaLoad && self.b.chip.has(Features::MSAA_LOAD_GATHERS);
        while operands.dmask.is_some() && !whole_texel && dmask.count_ones() as usize > texel.element_count() {
            dmask &= !(1 << dmask.ilog2());
        }
        if op.kind == ImageKind::Gather4 && dmask.count_ones() > 1 {
            return Err(Error::invalid("the dmask of a gather must choose one channel"));
        }
        // The hardware takes an empty mask as one channel.
        let channels = if whole_texel { 4 } else { dmask.max(1).count_ones() as usize };
        let words = match op.kind {
            ImageKind::Store => 0,
            ImageKind::Atomic(_) => texel.bits() as usize / 32,
            _ => self.texel_word_count(channels, is_d16) + usize::from(failure != 0),
        };
        if dmask == 0 && op.kind == ImageKind::Store {
            return Ok(Slot::EMPTY);
        }
        let data = match (operands.data, operands.compare_data) {
            (Some(new), Some(expected)) => self.exchange_data(new, expected),
            (Some(data), None) if op.kind == ImageKind::Store => {
                let words = self.texel_words(data)?;
                self.b.tuple(&words[..self.texel_word_count(channels, is_d16)])
            }
            (data, _) => data.map_or(Id::UNDEF, |data| self.packed(data)),
        };
        let sampler = operands.sampler.map_or(Id::UNDEF, |sampler| self.packed(sampler));
        let args = [self.packed(operands.resource), sampler, address, data];
        let result = self.add_image(Image { op, dmask: dmask.max(1) as u8, traits }, &args, words);
        Ok(match op.kind {
            ImageKind::Store => Slot::EMPTY,
            ImageKind::Atomic(_) => self.unpacked(result, texel),
            _ if has_status && failure == 0 => {
                let slot = self.texel_result(result, texel, channels, false);
                let lanes: Lanes =
                    (0..texel.element_count()).map(|lane| self.lane(slot, lane)).chain([Id::UNDEF]).collect();
                self.keep(&lanes)
            }
            _ => self.texel_result(result, texel, channels, has_status),
        })
    }

    fn add_image(&mut self, image: Image, args: &[Id], words: usize) -> Id {
        let writes = matches!(image.op.kind, ImageKind::Store | ImageKind::Atomic(_));
        if writes {
            self.note_write();
        }
        let mut node =
            self.b.node_with(Op::Image, Format::B32, args).words(words as u8).imm(self.b.images.len() as u32);
        node.marks.set(Marks::KEEP, writes || image.traits.contains(Traits::VOLATILE));
        self.b.images.push(image);
        self.b.append(node)
    }

    /// A level, a bias or an offset of zero has a shorter form.
    fn drop_idle_operands(&mut self, op: &mut ImageOp, operands: &mut ImageOperands<'_>) {
        let mut is_zero = |operand: Option<Value>| {
            operand.is_some_and(|operand| {
                let (ty, id) = (self.type_of(operand), self.scalar(operand));
                id == Id::ZERO || Format::of_float(ty).is_ok_and(|format| self.b.float_value(format, id) == Some(0.0))
            })
        };
        if op.variant.intersects(Variant::LOD | Variant::MIP) && is_zero(operands.level) {
            op.variant.set(Variant::LOD_ZERO, op.variant.contains(Variant::LOD));
            (op.variant, operands.level) = (op.variant - Variant::LOD - Variant::MIP, None);
        }
        if is_zero(operands.bias) {
            (op.variant, operands.bias) = (op.variant - Variant::BIAS, None);
        }
        if is_zero(operands.offset) {
            (op.variant, operands.offset) = (op.variant - Variant::OFFSET, None);
        }
    }

    fn image_address(&mut self, operands: &ImageOperands<'_>, traits: &mut Traits) -> Result<Id> {
        let is_short = |value: Option<&Value>| value.is_some_and(|&value| self.type_of(value).element_bits() == 16);
        let (a16, g16) = (
            is_short(operands.coordinates.first().or(operands.level.as_ref())),
            is_short(operands.derivatives.first()),
        );
        let chip = self.b.chip;
        let sizes_differ = !operands.derivatives.is_empty() && a16 != g16;
        if a16 && !chip.has(Features::A16) || sizes_differ && !chip.has(Features::G16) {
            return Err(Error::unsupported(format!("{} cannot take these 16-bit image addresses", chip.name)));
        }
        traits.set(Traits::A16, a16);
        traits.set(Traits::G16, g16 && chip.has(Features::G16));
        let mut words: Lanes = [operands.offset, operands.bias, operands.compare]
            .into_iter()
            .flatten()
            .map(|value| self.scalar(value))
            .collect();
        let (along_x, along_y) = operands.derivatives.split_at(operands.derivatives.len() / 2);
        for (group, level, is_short) in
            [(along_x, None, g16), (along_y, None, g16), (operands.coordinates, operands.level, a16)]
        {
            let lanes = group.iter().copied().chain(level).map(|value| self.scalar(value)).collect();
            words.extend(self.pack(lanes, if is_short { 16 } else { 32 }));
        }
        Ok(self.b.tuple(&words))
    }

    /// `llvm.amdgcn.image.bvh.intersect.ray`: node, extent, origin, direction, its inverse and the descriptor.
    pub(super) fn intersect_ray(&mut self, operands: &[Value], ty: Type) -> Result<Slot> {
        let mut words: Lanes = operands[..3].iter().flat_map(|&operand| self.words(operand)).collect();
        let mut directions = self.lanes(operands[3])?;
        directions.extend(self.lanes(operands[4])?);
        let bits = self.type_of(operands[3]).element_bits();
        if bits == 16 && self.b.chip.has(Features::PAIRED_RAY_DIRECTIONS) {
            directions = [0, 3, 1, 4, 2, 5].into_iter().map(|index| directions[index]).collect();
        }
        words.extend(self.pack(directions, bits));
        let args = [self.packed(operands[5]), self.b.tuple(&words)];
        let form = u32::from(self.type_of(operands[0]) == Type::I64) | u32::from(bits == 16) << 1;
        let node = crate::opt::Node::new(Op::Gpu(crate::ir::Gpu::BvhIntersectRay), Format::B32, &args);
        let result = self.b.append(node.words(4).imm(form));
        Ok(self.unpacked(result, ty))
    }
}
