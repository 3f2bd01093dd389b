//! Image intrinsics. Their names and signatures follow from their parts.

use super::signature::{Class, F32, I32, IMM1, IMM32, Signature, Slot};
use super::{AtomicOp, Effects, after_word, is_overload_suffix};
use crate::ir::Value;
use crate::ir::spelling::spelled;

/// `llvm.amdgcn.image.*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOp {
    pub kind: ImageKind,
    pub dim: Dim,
    pub variant: ImageVariant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    Sample,
    Gather4,
    GetLod,
    GetResInfo,
    Load,
    MsaaLoad,
    Store,
    Atomic(AtomicOp),
}

spelled! {
    /// With the hardware's numbers.
    pub enum Dim {
        D1 "1d", D2 "2d", D3 "3d", Cube "cube", D1Array "1darray", D2Array "2darray", D2Msaa "2dmsaa",
        D2ArrayMsaa "2darraymsaa",
    }
}

bitflags::bitflags! {
    /// The suffixes of an image operation's name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ImageVariant: u16 {
        const COMPARE = 1 << 0;
        const BIAS = 1 << 1;
        const LOD = 1 << 2;
        const LOD_ZERO = 1 << 3;
        const DERIVATIVES = 1 << 4;
        const COARSE_DERIVATIVES = 1 << 5;
        const CLAMP = 1 << 6;
        const OFFSET = 1 << 7;
        const MIP = 1 << 8;
        /// `_pck`, which LLVM cannot spell.
        const PACKED = 1 << 9;
        /// With `PACKED`: `_pck_sgn`.
        const SIGNED = 1 << 10;
    }
}

/// In the order in which a name has them.
const SUFFIXES: [(ImageVariant, &str); 11] = [
    (ImageVariant::COMPARE, "c"),
    (ImageVariant::BIAS, "b"),
    (ImageVariant::LOD, "l"),
    (ImageVariant::LOD_ZERO, "lz"),
    (ImageVariant::DERIVATIVES, "d"),
    (ImageVariant::COARSE_DERIVATIVES, "cd"),
    (ImageVariant::CLAMP, "cl"),
    (ImageVariant::OFFSET, "o"),
    (ImageVariant::MIP, "mip"),
    (ImageVariant::PACKED, "pck"),
    (ImageVariant::SIGNED, "sgn"),
];

impl ImageVariant {
    const ANY_DERIVATIVES: Self = Self::DERIVATIVES.union(Self::COARSE_DERIVATIVES);
    const FIXED_LEVEL: Self = Self::LOD.union(Self::LOD_ZERO);
}

#[derive(Clone, Copy, Debug)]
pub struct ImageOperands<'a> {
    pub data: Option<Value>,
    /// What a compare-and-swap expects to find.
    pub compare_data: Option<Value>,
    /// Absent for an atomic.
    pub dmask: Option<Value>,
    pub offset: Option<Value>,
    pub bias: Option<Value>,
    pub compare: Option<Value>,
    /// Every coordinate's d/dx, then every coordinate's d/dy.
    pub derivatives: &'a [Value],
    /// With the array layer, cube face and sample index.
    pub coordinates: &'a [Value],
    /// The lod, the lod clamp or the mip level.
    pub level: Option<Value>,
    /// `<8 x i32>`, or `<4 x i32>` for `r128`.
    pub resource: Value,
    pub sampler: Option<Value>,
    pub unorm: Option<Value>,
    /// Bit 0 is tfe and bit 1 lwe.
    pub texfail: Value,
    /// Bit 0 is glc, 1 slc and 2 dlc.
    pub cache: Value,
}

impl Dim {
    /// With the array layer, cube face and sample index.
    pub fn coordinates(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D1Array => 2,
            Self::D3 | Self::Cube | Self::D2Array | Self::D2Msaa => 3,
            Self::D2ArrayMsaa => 4,
        }
    }

    /// The coordinates that have derivatives.
    pub fn spatial_coordinates(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::D2Msaa | Self::D2ArrayMsaa)
    }
}

impl ImageKind {
    const PLAIN: [Self; 7] =
        [Self::Sample, Self::Gather4, Self::GetLod, Self::GetResInfo, Self::Load, Self::MsaaLoad, Self::Store];

    pub fn has_sampler(self) -> bool {
        matches!(self, Self::Sample | Self::Gather4 | Self::GetLod)
    }

    fn has_data(self) -> bool {
        matches!(self, Self::Store | Self::Atomic(_))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Sample => "sample",
            Self::Gather4 => "gather4",
            Self::GetLod => "getlod",
            Self::GetResInfo => "getresinfo",
            Self::Load => "load",
            Self::MsaaLoad => "msaa.load.x",
            Self::Store => "store",
            Self::Atomic(_) => "atomic",
        }
    }
}

impl ImageOp {
    /// Whether the hardware has this combination of kind, dimension and suffixes.
    pub fn exists(self) -> bool {
        use ImageVariant as V;
        let Self { kind, dim, variant } = self;
        let level_sources = variant & (V::BIAS | V::FIXED_LEVEL | V::ANY_DERIVATIVES);
        let clamps_fixed_level = variant.contains(V::CLAMP) && variant.intersects(V::FIXED_LEVEL);
        let can_sample = !dim.is_multisampled()
            && !variant.intersects(V::MIP | V::PACKED | V::SIGNED)
            && level_sources.bits().count_ones() <= 1
            && !clamps_fixed_level;
        let can_address = !(variant.contains(V::MIP) && dim.is_multisampled());
        match kind {
            ImageKind::Sample => can_sample,
            ImageKind::Gather4 => {
                can_sample
                    && !variant.intersects(V::ANY_DERIVATIVES)
                    && matches!(dim, Dim::D2 | Dim::Cube | Dim::D2Array)
            }
            ImageKind::GetLod => variant.is_empty() && !dim.is_multisampled(),
            ImageKind::MsaaLoad => variant.is_empty() && dim.is_multisampled(),
            ImageKind::GetResInfo | ImageKind::Atomic(_) => variant.is_empty(),
            ImageKind::Load => {
                can_address && (variant - V::MIP == V::PACKED | V::SIGNED || (V::MIP | V::PACKED).contains(variant))
            }
            ImageKind::Store => can_address && (V::MIP | V::PACKED).contains(variant),
        }
    }

    /// The hardware takes derivatives from the lanes of the quad, which must all run.
    pub fn has_implicit_derivatives(self) -> bool {
        self.kind.has_sampler() && !self.variant.intersects(ImageVariant::FIXED_LEVEL | ImageVariant::ANY_DERIVATIVES)
    }

    pub fn derivative_count(self) -> usize {
        if self.variant.intersects(ImageVariant::ANY_DERIVATIVES) { 2 * self.dim.spatial_coordinates() } else { 0 }
    }

    pub fn coordinate_count(self) -> usize {
        if self.kind == ImageKind::GetResInfo { 0 } else { self.dim.coordinates() }
    }

    fn has_level(self) -> bool {
        self.kind == ImageKind::GetResInfo
            || self.variant.intersects(ImageVariant::LOD | ImageVariant::CLAMP | ImageVariant::MIP)
    }

    /// Names the operands of a call that the Builder has accepted.
    pub fn operands(self, mut rest: &[Value]) -> ImageOperands<'_> {
        let mut take = |count: usize| rest.split_off(..count).expect("the Builder checks the number of operands");
        let has = |suffix| usize::from(self.variant.contains(suffix));
        let samples = usize::from(self.kind.has_sampler());
        ImageOperands {
            data: take(self.kind.has_data().into()).first().copied(),
            compare_data: take((self.kind == ImageKind::Atomic(AtomicOp::CmpSwap)).into()).first().copied(),
            dmask: take((!matches!(self.kind, ImageKind::Atomic(_))).into()).first().copied(),
            offset: take(has(ImageVariant::OFFSET)).first().copied(),
            bias: take(has(ImageVariant::BIAS)).first().copied(),
            compare: take(has(ImageVariant::COMPARE)).first().copied(),
            derivatives: take(self.derivative_count()),
            coordinates: take(self.coordinate_count()),
            level: take(self.has_level().into()).first().copied(),
            resource: take(1)[0],
            sampler: take(samples).first().copied(),
            unorm: take(samples).first().copied(),
            texfail: take(1)[0],
            cache: take(1)[0],
        }
    }

    pub(super) fn effects(self) -> Effects {
        let memory = match self.kind {
            ImageKind::GetLod | ImageKind::GetResInfo => Effects::empty(),
            ImageKind::Store => Effects::WRITES,
            ImageKind::Atomic(_) => Effects::READS | Effects::WRITES,
            _ => Effects::READS,
        };
        if self.has_implicit_derivatives() { memory | Effects::CONVERGENT } else { memory }
    }

    pub(super) fn signature(self) -> Signature {
        let samples = self.kind.has_sampler();
        let data = match self.kind {
            ImageKind::Atomic(_) => Slot::Any(0, Class::Atomic),
            ImageKind::Store => Slot::Any(0, Class::Texel),
            _ => Slot::Any(0, Class::TexelOrStatus),
        };
        let coordinate = Slot::Any(3, if samples { Class::HalfOrFloat } else { Class::I16OrI32 });
        let mut signature = Signature::returning((self.kind != ImageKind::Store).then_some(data));
        signature.add_if(self.kind.has_data(), data);
        signature.add_if(self.kind == ImageKind::Atomic(AtomicOp::CmpSwap), data);
        signature.add_if(!matches!(self.kind, ImageKind::Atomic(_)), Slot::Field(4));
        signature.add_if(self.variant.contains(ImageVariant::OFFSET), I32);
        signature.add_if(self.variant.contains(ImageVariant::BIAS), Slot::Any(1, Class::HalfOrFloat));
        signature.add_if(self.variant.contains(ImageVariant::COMPARE), F32);
        (0..self.derivative_count()).for_each(|_| signature.add(Slot::Any(2, Class::HalfOrFloat)));
        (0..self.coordinate_count()).for_each(|_| signature.add(coordinate));
        signature.add_if(self.has_level(), coordinate);
        signature.add(Slot::Any(4, Class::Image));
        signature.add_if(samples, Slot::Any(5, Class::Sampler));
        signature.add_if(samples, IMM1);
        signature.add(Slot::Field(2));
        signature.add(IMM32);
        signature
    }

    /// Reads what follows `amdgcn.image.`.
    pub(super) fn named(name: &str) -> Option<Self> {
        let (kind, mut rest) = match after_word(name, "atomic") {
            Some(rest) => AtomicOp::split(rest).map(|(op, rest)| (ImageKind::Atomic(op), rest))?,
            None => ImageKind::PLAIN.into_iter().find_map(|kind| Some((kind, after_word(name, kind.name())?)))?,
        };
        let mut variant = ImageVariant::empty();
        for (suffix, word) in SUFFIXES {
            if let Some(after) = after_word(rest, word) {
                (variant, rest) = (variant | suffix, after);
            }
        }
        let (dim, overloads) = rest.split_once('.').unwrap_or((rest, ""));
        let op = Self { kind, dim: Dim::named(dim.as_bytes())?, variant };
        (op.exists() && is_overload_suffix(overloads)).then_some(op)
    }
}

impl std::fmt::Display for ImageOp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let owner = if self.variant.contains(ImageVariant::PACKED) { "" } else { "llvm." };
        write!(f, "{owner}amdgcn.image.{}", self.kind.name())?;
        if let ImageKind::Atomic(op) = self.kind {
            write!(f, ".{}", op.name())?;
        }
        for (_, word) in SUFFIXES.iter().filter(|(suffix, _)| self.variant.contains(*suffix)) {
            write!(f, ".{word}")?;
        }
        write!(f, ".{}", self.dim.name())
    }
}
