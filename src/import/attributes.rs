//! How text spells flags, conventions and function attributes, in both directions.

use crate::ir::{Attributes, Convention, Flags, FloatMode, Rounding, limits};
use crate::target::WaveSize;
use crate::{Error, Result};

/// The printer takes the first word that fits.
pub(crate) const FLAG_WORDS: [(&str, Flags); 15] = [
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("inbounds", Flags::INBOUNDS),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("nusw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
];

/// Metadata whose presence is all that it says.
pub const METADATA_FLAGS: [(&str, Flags); 3] =
    [("invariant.load", Flags::INVARIANT), ("amdgpu.uniform", Flags::UNIFORM), ("nontemporal", Flags::NONTEMPORAL)];

/// With LLVM's numbers. The printer takes the first that fits.
pub(crate) const CONVENTIONS: [(&str, u32, Convention); 14] = [
    ("amdgpu_ps", 89, Convention::Ps),
    ("amdgpu_cs", 90, Convention::Cs),
    ("amdgpu_gs", 88, Convention::Gs),
    ("amdgpu_vs", 87, Convention::Vs),
    ("amdgpu_kernel", 91, Convention::Kernel),
    ("amdgpu_hs", 93, Convention::Hs),
    ("amdgpu_ls", 95, Convention::Ls),
    ("amdgpu_es", 96, Convention::Es),
    ("spir_kernel", 76, Convention::Kernel),
    ("ccc", 0, Convention::Callable),
    ("fastcc", 8, Convention::Callable),
    ("coldcc", 9, Convention::Callable),
    ("spir_func", 75, Convention::Callable),
    ("amdgpu_gfx", 100, Convention::Callable),
];

/// By LLVM's number.
pub fn convention_numbered(number: u32) -> Option<Convention> {
    CONVENTIONS.iter().find(|row| row.1 == number).map(|row| row.2)
}

/// What `!fpmath` allows.
pub fn accuracy(ulps: f32) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::ULP_1, ulps >= 1.0);
    flags.set(Flags::ULP_2_5, ulps >= 2.5);
    flags
}

const ROUNDINGS: [(&str, Rounding); 4] = [
    ("nearest-even", Rounding::NearestEven),
    ("up", Rounding::Up),
    ("down", Rounding::Down),
    ("toward-zero", Rounding::TowardZero),
];

const FEATURES: &str = "target-features";
const GROUP_SIZE: &str = "amdgpu-flat-work-group-size";
const GDS_SIZE: &str = "amdgpu-gds-size";
const ADDRESS_HIGH_BITS: &str = "amdgpu-32bit-address-high-bits";
const PS_INPUT_ADDR: &str = "InitialPSInputAddr";
const COLOR_EXPORT: &str = "amdgpu-color-export";
const DEPTH_EXPORT: &str = "amdgpu-depth-export";
const WQM_OUTPUTS: &str = "amdgpu-ps-wqm-outputs";
const DENORMALS: &str = "denormal-fp-math";
const DENORMALS_F32: &str = "denormal-fp-math-f32";
// LLVM ignores these.
const BYTE_DESCRIPTORS: &str = "amdgcn-byte-descriptors";
const ROUND_F32: &str = "amdgcn-round-f32";
const ROUND_F16_F64: &str = "amdgcn-round-f16-f64";

/// The string attributes that a function or a group has given so far.
#[derive(Clone, Default)]
pub struct Settings {
    wave: Option<WaveSize>,
    cu_mode: Option<bool>,
    group_size: Option<(u32, u32)>,
    address_high_bits: Option<u32>,
    gds_size: Option<u32>,
    ps_input_addr: Option<u32>,
    color_export: Option<bool>,
    depth_export: Option<bool>,
    wqm_outputs: Option<bool>,
    byte_descriptors: Option<bool>,
    flush: Option<bool>,
    flush_f32: Option<bool>,
    round_f32: Option<Rounding>,
    round_f16_f64: Option<Rounding>,
}

impl Settings {
    /// Ignores the keys that it does not know.
    pub fn set(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let (key, value) = (str::from_utf8(key).unwrap_or_default(), str::from_utf8(value).unwrap_or_default());
        self.try_set(key, value).ok_or_else(|| Error::invalid(format!("the attribute {key:?} cannot be {value:.80?}")))
    }

    fn try_set(&mut self, key: &str, value: &str) -> Option<()> {
        match key {
            FEATURES => value.split(',').for_each(|feature| match feature {
                "+wavefrontsize32" => self.wave = Some(WaveSize::Wave32),
                "+wavefrontsize64" => self.wave = Some(WaveSize::Wave64),
                "+cumode" | "-cumode" => self.cu_mode = Some(feature == "+cumode"),
                _ => {}
            }),
            GROUP_SIZE => {
                let (least, most) = value.split_once(',')?;
                let (least, most) = (number(least)?, number(most)?);
                // Like LLVM, this takes a range that no launch can meet to say nothing.
                self.group_size = (1 <= least && least <= most && most <= limits::GROUP_ITEMS).then_some((least, most));
            }
            GDS_SIZE => self.gds_size = Some(number(value)?),
            ADDRESS_HIGH_BITS => self.address_high_bits = Some(number(value)?),
            PS_INPUT_ADDR => self.ps_input_addr = Some(number(value)?),
            COLOR_EXPORT => self.color_export = Some(number(value)? != 0),
            DEPTH_EXPORT => self.depth_export = Some(number(value)? != 0),
            WQM_OUTPUTS => self.wqm_outputs = Some(true),
            BYTE_DESCRIPTORS => self.byte_descriptors = Some(true),
            DENORMALS => self.flush = Some(flushes(value)?),
            DENORMALS_F32 => self.flush_f32 = Some(flushes(value)?),
            ROUND_F32 => self.round_f32 = Some(rounding(value)?),
            ROUND_F16_F64 => self.round_f16_f64 = Some(rounding(value)?),
            _ => {}
        }
        Some(())
    }

    /// What `later` sets wins.
    pub fn merge(&mut self, later: &Self) {
        macro_rules! merge {
            ($($field:ident)*) => { *self = Self { $($field: later.$field.or(self.$field)),* } };
        }
        merge!(wave cu_mode group_size gds_size address_high_bits ps_input_addr color_export depth_export wqm_outputs flush
            flush_f32 round_f32 round_f16_f64 byte_descriptors);
    }

    pub fn finish(self) -> Attributes {
        Attributes {
            wave: self.wave,
            cu_mode: self.cu_mode.unwrap_or_default(),
            float_mode: FloatMode {
                flush_f32: self.flush_f32.or(self.flush).unwrap_or_default(),
                flush_f16_f64: self.flush.unwrap_or_default(),
                round_f32: self.round_f32.unwrap_or_default(),
                round_f16_f64: self.round_f16_f64.unwrap_or_default(),
            },
            group_size: self.group_size,
            gds_size: self.gds_size,
            address_high_bits: self.address_high_bits.unwrap_or_default(),
            ps_input_addr: self.ps_input_addr.unwrap_or_default(),
            color_export: self.color_export,
            depth_export: self.depth_export,
            wqm_outputs: self.wqm_outputs.unwrap_or_default(),
            byte_descriptors: self.byte_descriptors.unwrap_or_default(),
            ..Attributes::default()
        }
    }
}

fn number(text: &str) -> Option<u32> {
    let text = text.trim();
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

/// The mode of results comes first, and decides: the two halves are one setting here.
fn flushes(modes: &str) -> Option<bool> {
    match modes.split(',').next()? {
        "preserve-sign" | "positive-zero" => Some(true),
        "ieee" | "dynamic" | "" => Some(false),
        _ => None,
    }
}

fn rounding(name: &str) -> Option<Rounding> {
    ROUNDINGS.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// The string attributes that say what these do, leaving out defaults.
pub(crate) fn spell(attributes: &Attributes) -> impl Iterator<Item = (&'static str, String)> {
    let wave = attributes.wave.map(|wave| match wave {
        WaveSize::Wave32 => "+wavefrontsize32,-wavefrontsize64",
        WaveSize::Wave64 => "+wavefrontsize64,-wavefrontsize32",
    });
    let features: Vec<_> = wave.into_iter().chain(attributes.cu_mode.then_some("+cumode")).collect();
    let FloatMode { flush_f32, flush_f16_f64, round_f32, round_f16_f64 } = attributes.float_mode;
    let denormals = |flush| if flush { "preserve-sign,preserve-sign" } else { "ieee,ieee" }.to_owned();
    let rounding = |mode| ROUNDINGS[1..].iter().find(|row| row.1 == mode).map(|row| row.0.to_owned());
    let hex = |bits: u32| (bits != 0).then(|| format!("{bits:#x}"));
    let digit = |truth: bool| u8::from(truth).to_string();
    let pairs = [
        (FEATURES, (!features.is_empty()).then(|| features.join(","))),
        (GROUP_SIZE, attributes.group_size.map(|(least, most)| format!("{least},{most}"))),
        (GDS_SIZE, attributes.gds_size.map(|size| size.to_string())),
        (ADDRESS_HIGH_BITS, hex(attributes.address_high_bits)),
        (PS_INPUT_ADDR, hex(attributes.ps_input_addr)),
        (COLOR_EXPORT, attributes.color_export.map(digit)),
        (DEPTH_EXPORT, attributes.depth_export.map(digit)),
        (WQM_OUTPUTS, attributes.wqm_outputs.then(String::new)),
        (BYTE_DESCRIPTORS, attributes.byte_descriptors.then(String::new)),
        (DENORMALS, flush_f16_f64.then(|| denormals(true))),
        (DENORMALS_F32, (flush_f32 != flush_f16_f64).then(|| denormals(flush_f32))),
        (ROUND_F32, rounding(round_f32)),
        (ROUND_F16_F64, rounding(round_f16_f64)),
    ];
    pairs.into_iter().filter_map(|(key, value)| Some((key, value?)))
}
