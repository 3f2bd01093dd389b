//! Texture instructions, as requests to the texture unit that GCN's emulator has too.

use amdgcn::ir::{Dim, ImageKind};
use amdgcn::r600::isa::FetchOp::*;
use amdgcn::r600::isa::Texture;
use amdgcn::target::Family;

use super::fetch::{Vectors, pick};
use super::group::Machine;
use crate::format::vliw::image_format;
use crate::image::{DIMS, Level, Request, gradient_count};
use crate::{Fault, LANES, Result, Word, bits, ones};

/// What instructions leave for the later ones of their clause.
#[derive(Default)]
pub struct Staged {
    gradients: [Option<Box<Vectors>>; 2],
    offsets: Option<Box<Vectors>>,
}

fn at(staged: &Option<Box<Vectors>>, lane: usize) -> [Word; 4] {
    staged.as_ref().map_or([Word::UNDEFINED; 4], |vectors| vectors[lane])
}

impl Machine<'_, '_> {
    pub fn fetch_texture(&mut self, fetch: &Texture, lanes: u64, staged: &mut Staged) -> Result<()> {
        let has_half_texel = fetch.offsets.iter().any(|offset| offset % 2 != 0);
        if fetch.resource_index_mode != 0 || fetch.sampler_index_mode != 0 || fetch.alternate || has_half_texel {
            return Err(Fault::unsupported("this form of a texture instruction"));
        }
        let register = self.wave.vector(fetch.gpr, fetch.relative)?;
        let source = |lane: usize, select| pick(select, |from| register[from][lane], 1.0.into());
        let addresses: Vectors =
            std::array::from_fn(|lane| fetch.selects.map(|select| source(lane, select).unwrap_or(Word::UNDEFINED)));
        let (mut values, mut one) = ([[Word::UNDEFINED; 4]; LANES], Word::from(1.0));
        match fetch.op {
            SET_GRADIENTS_H => staged.gradients[0] = Some(Box::new(addresses)),
            SET_GRADIENTS_V => staged.gradients[1] = Some(Box::new(addresses)),
            SET_TEXTURE_OFFSETS => staged.offsets = Some(Box::new(addresses)),
            GET_GRADIENTS_H | GET_GRADIENTS_V => {
                ones(lanes).for_each(|lane| values[lane] = self.gradient(fetch, &addresses, lane));
            }
            _ => {
                let template = self.template(fetch)?;
                one = image_format(self.code.family(), &template.resource)?.one();
                for lane in ones(lanes) {
                    let (request, origin) = (request(fetch, template, &addresses, staged, lane), self.origin(lane));
                    let [x, y, z, w] = self.devices.images.access(&request, self.devices.memory, origin)?;
                    values[lane] = match template.kind {
                        ImageKind::GetLod => [y, x, z, w],
                        ImageKind::Gather4 if self.code.family() == Family::Evergreen => [z, x, y, w],
                        _ => [x, y, z, w],
                    };
                }
            }
        }
        self.deliver(fetch.destination, lanes, &values, one)
    }

    /// A coarse gradient is the same in the whole quad.
    fn gradient(&self, fetch: &Texture, values: &Vectors, lane: usize) -> [Word; 4] {
        let step = if fetch.op == GET_GRADIENTS_H { 1 } else { 2 };
        let first = lane & if fetch.modifier == 1 { !step } else { !3 };
        std::array::from_fn(|channel| {
            let (from, to) = (values[first][channel], values[first | step][channel]);
            let slope = self.config.mode.sub(f32::from_bits(to.bits), f32::from_bits(from.bits));
            Word::from(slope).spoiled_if(!from.is_defined() || !to.is_defined())
        })
    }

    /// What is the same in all lanes.
    fn template(&self, fetch: &Texture) -> Result<Request> {
        let (family, resource) = (self.code.family(), self.bindings.texture(self.code.family(), fetch.resource)?);
        let kind = match fetch.op {
            LD if fetch.modifier == 0 => ImageKind::Load,
            GET_TEXTURE_RESINFO => ImageKind::GetResInfo,
            GET_LOD => ImageKind::GetLod,
            GATHER4 | GATHER4_O | GATHER4_C | GATHER4_C_O => ImageKind::Gather4,
            SAMPLE | SAMPLE_L | SAMPLE_LB | SAMPLE_LZ | SAMPLE_G => ImageKind::Sample,
            SAMPLE_C | SAMPLE_C_L | SAMPLE_C_LB | SAMPLE_C_LZ | SAMPLE_C_G => ImageKind::Sample,
            op => return Err(Fault::unsupported(format!("this form of {}", op.name()))),
        };
        let mut request = Request::new(kind, DIMS[bits(resource[0], 0, 3) as usize], resource);
        if kind.has_sampler() {
            if matches!(request.dim, Dim::D1Array | Dim::D2Array) && fetch.normalised[2] && kind != ImageKind::GetLod {
                return Err(Fault::unsupported("a layer that runs from 0 to 1"));
            }
            request.sampler = self.bindings.sampler(family, fetch.sampler)?;
            request.unnormalized = !fetch.normalised[0];
            request.channel = if kind == ImageKind::Gather4 { fetch.modifier.into() } else { 0 };
        }
        Ok(request)
    }
}

/// The address has the layer or the face in z, and the level, the bias or the sample in w. A reference is in w, or in z
/// if w is taken.
fn request(fetch: &Texture, mut request: Request, addresses: &Vectors, staged: &Staged, lane: usize) -> Request {
    let ([x, y, z, w], axes, zero) = (addresses[lane], gradient_count(request.dim), Word::ZERO);
    let along_axes = |vector: [Word; 4]| [0, 1, 2].map(|axis| if axis < axes { vector[axis] } else { zero });
    request.coordinates = match request.dim {
        _ if fetch.op == GET_TEXTURE_RESINFO => [zero; 4],
        Dim::D1 => [x, zero, zero, zero],
        Dim::D1Array => [x, z, zero, zero],
        Dim::D2 => [x, y, zero, zero],
        Dim::D2Msaa => [x, y, w, zero],
        Dim::D3 | Dim::Cube | Dim::D2Array => [x, y, z, zero],
        Dim::D2ArrayMsaa => [x, y, z, w],
    };
    request.level = match fetch.op {
        GET_TEXTURE_RESINFO => Level::Explicit(x),
        LD if !matches!(request.dim, Dim::D2Msaa | Dim::D2ArrayMsaa) => Level::Explicit(w),
        SAMPLE_L | SAMPLE_C_L => Level::Explicit(w),
        SAMPLE_G | SAMPLE_C_G => Level::Derivatives([0, 1].map(|way| along_axes(at(&staged.gradients[way], lane)))),
        SAMPLE | SAMPLE_C | SAMPLE_LB | SAMPLE_C_LB | GET_LOD => {
            Level::Implicit([0, 1, 2, 3].map(|corner| along_axes(addresses[lane & !3 | corner])))
        }
        _ => Level::Explicit(zero),
    };
    let bias = if matches!(fetch.op, SAMPLE_LB | SAMPLE_C_LB) { w } else { zero };
    request.bias = bias.convert(|bias| (f32::from_bits(bias) + f32::from(fetch.lod_bias) / 16.0).to_bits());
    request.compare = match fetch.op {
        SAMPLE_C_L | SAMPLE_C_LB => Some(z),
        SAMPLE_C | SAMPLE_C_LZ | SAMPLE_C_G | GATHER4_C | GATHER4_C_O => Some(w),
        _ => None,
    };
    let fixed = |axis: usize| Word::new(i32::from(fetch.offsets[axis] / 2).cast_unsigned());
    for axis in 0..axes {
        let offset =
            if matches!(fetch.op, GATHER4_O | GATHER4_C_O) { at(&staged.offsets, lane)[axis] } else { fixed(axis) };
        match &mut request.coordinates[axis] {
            texel if fetch.op == LD => *texel = texel.convert(|texel| texel.wrapping_add(offset.bits)),
            _ => request.offsets = request.offsets.insert(8 * axis as u32, 6, offset),
        }
    }
    request
}
