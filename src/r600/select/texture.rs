//! Samples, gathers, loads of texels and queries.
//!
//! An address is one GPR: x and y, the layer, depth or cube face in z, and in w a level, a bias or else the value to
//! compare with. That value goes to z if w is taken.

use super::Selector;
use crate::Result;
use crate::ir::{Dim, ImageKind, ImageOp, ImageVariant as Variant};
use crate::opt::{Id, Image, Traits};
use crate::r600::isa::{AluOp, CHANNELS, Destination, FetchOp, Select, Texture};
use crate::r600::machine::{Arg, Kind};
use crate::r600::slots;
use crate::target::Quirks;
use smallvec::SmallVec;

/// For each source of a sample's level: the operation, and the one that compares.
const SAMPLES: [(Variant, [FetchOp; 2]); 6] = [
    (Variant::empty(), [FetchOp::SAMPLE, FetchOp::SAMPLE_C]),
    (Variant::BIAS, [FetchOp::SAMPLE_LB, FetchOp::SAMPLE_C_LB]),
    (Variant::LOD, [FetchOp::SAMPLE_L, FetchOp::SAMPLE_C_L]),
    (Variant::LOD_ZERO, [FetchOp::SAMPLE_LZ, FetchOp::SAMPLE_C_LZ]),
    (Variant::DERIVATIVES, [FetchOp::SAMPLE_G, FetchOp::SAMPLE_C_G]),
    (Variant::COARSE_DERIVATIVES, [FetchOp::SAMPLE_G, FetchOp::SAMPLE_C_G]),
];

const Z: usize = 2;
const W: usize = 3;

fn operation(ImageOp { kind, dim, variant }: ImageOp) -> Option<FetchOp> {
    let (level, compares) =
        (variant - Variant::COMPARE - Variant::OFFSET, usize::from(variant.contains(Variant::COMPARE)));
    match kind {
        ImageKind::Sample => SAMPLES.iter().find(|row| row.0 == level).map(|row| row.1[compares]),
        ImageKind::Gather4 if Variant::LOD_ZERO.contains(level) => {
            Some([FetchOp::GATHER4, FetchOp::GATHER4_C][compares])
        }
        ImageKind::Load if Variant::MIP.contains(variant) && !dim.is_multisampled() => Some(FetchOp::LD),
        ImageKind::GetResInfo => Some(FetchOp::GET_TEXTURE_RESINFO),
        ImageKind::GetLod => Some(FetchOp::GET_LOD),
        _ => None,
    }
}

impl Selector<'_> {
    pub(super) fn image(&mut self, id: Id) -> Result<()> {
        let (body, vliw) = (self.body, self.subject.vliw);
        let (Image { op, dmask, traits }, args) = (body.images[body[id].imm as usize], body.args(id));
        let known =
            operation(op).filter(|fetch| fetch.exists(vliw.family) && !traits.intersects(Traits::TFE | Traits::LWE));
        let mut fetch = Texture::new(known.ok_or_else(|| self.lacks(op))?, Destination::default(), 0, Select::XYZW);
        fetch.resource = self.slot(args[0], "resource", slots::RESOURCES)?;
        if op.kind.has_sampler() {
            fetch.sampler = self.slot(args[1], "sampler", slots::SAMPLERS)?;
        }
        let is_scaled = op.kind.has_sampler() && !traits.contains(Traits::UNORM);
        fetch.normalised =
            [is_scaled, is_scaled, is_scaled && !matches!(op.dim, Dim::Cube | Dim::D1Array | Dim::D2Array), true];
        let vectors = self.address(op, args[2], &mut fetch)?;

        let channels = match op.kind {
            ImageKind::Gather4 if vliw.has(Quirks::ROTATED_GATHER) => [Select::Y, Select::Z, Select::X, Select::W],
            ImageKind::GetLod => [Select::Y, Select::X, Select::Zero, Select::Zero],
            _ => Select::XYZW,
        };
        let wanted = if op.kind == ImageKind::Gather4 { 0xf } else { dmask };
        let mut chosen = (0..CHANNELS).filter(|channel| wanted >> channel & 1 != 0).map(|channel| channels[channel]);
        let order = std::array::from_fn(|_| chosen.next().unwrap_or(Select::Masked));
        fetch.modifier = if op.kind == ImageKind::Gather4 { dmask.trailing_zeros() as u8 } else { 0 };
        let results = self.new_results(body[id].words.into());
        self.push(Kind::Texture { fetch, order }, vectors.as_flattened(), results);
        results.into_iter().flatten().enumerate().for_each(|(word, result)| self.set_word(id, word, Arg::of(result)));
        Ok(())
    }

    /// The vector of the address, and then those of the gradients.
    fn address(&mut self, op: ImageOp, address: Id, fetch: &mut Texture) -> Result<SmallVec<[[Arg; CHANNELS]; 3]>> {
        let body = self.body;
        let mut words = (0..body[address].words.into()).map(|word| body.word(address, word));
        let mut take = |variant| op.variant.contains(variant).then(|| words.next()).flatten();
        let (offset, bias, compare) = (take(Variant::OFFSET), take(Variant::BIAS), take(Variant::COMPARE));
        if let Some(offset) = offset {
            fetch.offsets = self.texel_offsets(offset)?;
        }
        let mut vectors =
            SmallVec::<[_; 3]>::from_elem([Arg::default(); CHANNELS], if op.derivative_count() == 0 { 1 } else { 3 });
        for gradient in &mut vectors[1..] {
            gradient[..op.dim.spatial_coordinates()].fill_with(|| self.arg(words.next().unwrap_or(Id::UNDEF)));
        }
        let places = if op.dim == Dim::D1Array { [0, Z, W] } else { [0, 1, Z] };
        for place in places.into_iter().take(op.coordinate_count()) {
            vectors[0][place] = self.arg(words.next().unwrap_or(Id::UNDEF));
        }
        if op.kind.has_sampler() && matches!(op.dim, Dim::D1Array | Dim::D2Array) {
            vectors[0][Z] = self.alu(AluOp::RNDNE, &[vectors[0][Z]]);
        }
        let level = bias.or(words.next());
        if level.and(compare).is_some() && (op.coordinate_count() > 2 || op.dim == Dim::D1Array) {
            return Err(self.lacks(format_args!("{op}, whose address needs five words")));
        }
        let mut rest = [level, compare].into_iter().flatten().map(|id| self.arg(id));
        [W, Z].into_iter().zip(&mut rest).for_each(|(place, arg)| vectors[0][place] = arg);
        if op.kind == ImageKind::GetResInfo {
            vectors[0] = [vectors[0][W]; CHANNELS];
        }
        Ok(vectors.into_iter().map(|vector| self.vector(vector, true)).collect())
    }

    /// From a signed field of 6 bits in each byte.
    fn texel_offsets(&self, offset: Id) -> Result<[i8; 3]> {
        let texels = self.body.constant(offset).map(|bits| [0, 8, 16].map(|at| ((bits >> at) as i8) << 2 >> 2));
        let texels = texels.filter(|texels| texels.iter().all(|texels| (-8..8).contains(texels)));
        Ok(texels.ok_or_else(|| self.lacks("texel offsets but constants from -8 to 7"))?.map(|texels| 2 * texels))
    }
}
