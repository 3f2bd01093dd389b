//! The table of chips. A generation inherits from the one before it.

use super::{Chip, Features as F, Generation, Hazards as H, Latency, Limits};

macro_rules! set {
    ($kind:ident: $($name:ident)*) => { $kind::empty()$(.union($kind::$name))* };
}

pub(super) const GFX6: Chip = Chip {
    name: "",
    aliases: &[],
    elf_machine: 0,
    vliw: None,
    generation: Generation::Gfx6,
    features: set!(F: ADDR64 SCALAR_OFFSET_IN_DWORDS LDS_LIMIT_IN_M0 GLOBAL_FLOAT_MIN_MAX DOUBLE_ATOMICS GDS TAGGED_ORDERED_COUNT MEMORY_CLOCKS SIGNED_DOTS),
    hazards: set!(H: WAIT_STATES VCCZ SOFFSET_CLAMP).union(GFX6_ONLY),
    limits: Limits {
        sgprs: 104,
        sgpr_file: Some((512, 8)),
        sgprs_with_flat_scratch: 4,
        vgpr_file: (256, 4),
        waves: 10,
        lds: 32 << 10,
        lds_unit: 256,
        pixel_lds_unit: 256,
        instruction_line: 64,
        prefetched_lines: 0,
        scratch_size: (1024, 13),
        constant_bus: 1,
        scalar_offset: 255 * 4,
        buffer_offset: 4095,
        global_offsets: (0, 4095),
        nsa_addresses: 0,
        primitive_index_stride: 0,
        clause: 0,
        vm_count: 15,
        lgkm_count: 15,
        export_count: 7,
        store_count: 0,
        ray_count: 0,
        scratch_format: 0x00e8_f000,
        latency: Latency {
            scalar: 1,
            vector: 1,
            conversion: 4,
            transcendental: 4,
            double: 8,
            scalar_memory: 8,
            lds: 8,
            vector_memory: 80,
        },
    },
};

const GFX6_ONLY: H =
    set!(H: SCALAR_LOAD_OPERAND INTERP_READLANE STORE_HOLDS_DATA NEGATIVE_LDS_BASE DOUBLE_HELPERS SUBDWORD_STORE);

const GFX7: Chip = Chip {
    generation: Generation::Gfx7,
    features: GFX6.features.union(set!(F: FLAT SCALAR_OFFSET_LITERAL UNALIGNED_BUFFERS WIDE_ACCESSES ROUND_F64)),
    hazards: GFX6.hazards.difference(GFX6_ONLY),
    limits: Limits { lds: 64 << 10, lds_unit: 512, pixel_lds_unit: 512, global_offsets: (0, 0), ..GFX6.limits },
    ..GFX6
};

const GFX8: Chip = Chip {
    generation: Generation::Gfx8,
    features: GFX7
        .features
        .difference(set!(F: ADDR64 SCALAR_OFFSET_IN_DWORDS SCALAR_OFFSET_LITERAL GLOBAL_FLOAT_MIN_MAX))
        .union(set!(F: INV_2PI ALU16 DPP DPP_BROADCASTS SDWA SCALAR_GLC D16 INTEGER_CLAMP BYTE_PERMUTE LDS_FLOAT_ADD)),
    hazards: H::WAIT_STATES,
    limits: Limits {
        sgprs: 102,
        sgpr_file: Some((800, 16)),
        sgprs_with_flat_scratch: 6,
        scalar_offset: (1 << 20) - 1,
        scratch_format: 0x00e8_0000,
        ..GFX7.limits
    },
    ..GFX7
};

const GFX9: Chip = Chip {
    generation: Generation::Gfx9,
    features: GFX8.features.difference(F::LDS_LIMIT_IN_M0).union(set!(
        F: PACKED_MATH SDWA_SCALAR GLOBAL SCALAR_OFFSET_BOTH A16 D16_PACKED FAST_FMA32 TRIG_FULL_RANGE MIN_MAX_FLUSH
        MERGED_SHADERS XNACK_SETTING SIGNED_CLAMP MEDIAN16 APERTURE_REGISTER FLAT_SCRATCH_POINTER TRAP_FINDS_QUEUE
    )),
    hazards: set!(H: WAIT_STATES M0_INTERP D16_REGISTER_COUNT),
    limits: Limits { global_offsets: (-4096, 4095), vm_count: 63, scratch_format: 0x00e0_0000, ..GFX8.limits },
    ..GFX8
};

const GFX10: Chip = Chip {
    generation: Generation::Gfx10,
    features: GFX9.features.difference(F::DPP_BROADCASTS).union(set!(
        F: WAVE32 VOP3_LITERAL DLC WGP UNIFIED_FORMAT IMAGE_DIM G16 OPTIONAL_PS_EXPORT CMPX_EXEC_ONLY CODE_END_PADDING
        FMA_MIX FMAC32 BACK_OFF_BARRIER GLOBAL_FLOAT_MIN_MAX DLC_SKIPS_L1
    )),
    hazards: set!(H: FLAT_OFFSET FLOAT_ATOMIC_DENORM_MODE WAVE64_HALVES PERMUTE_IN_HALVES).union(GFX10_1_ONLY),
    limits: Limits {
        sgprs: 106,
        sgpr_file: None,
        sgprs_with_flat_scratch: 0,
        vgpr_file: (512, 4),
        waves: 20,
        constant_bus: 2,
        global_offsets: (-2048, 2047),
        nsa_addresses: 5,
        primitive_index_stride: 10,
        clause: 63,
        lgkm_count: 63,
        store_count: 63,
        scratch_format: 0x31e1_6000,
        latency: Latency {
            scalar: 2,
            vector: 5,
            conversion: 5,
            transcendental: 10,
            double: 22,
            scalar_memory: 20,
            lds: 20,
            vector_memory: 320,
        },
        ..GFX9.limits
    },
    ..GFX9
};

const GFX10_1_ONLY: H = set!(
    H: VMEM_TO_SCALAR_WRITE SMEM_TO_VECTOR_WRITE CMPX_PERMLANE CMPX_EXEC_WAR LDS_BRANCH_VMEM BRANCH_OFFSET_3F NSA
    LDS_MISALIGNED
);

const GFX10_3: Chip = Chip {
    generation: Generation::Gfx10_3,
    features: GFX10.features.difference(F::XNACK_SETTING).union(set!(F: DOT_PRODUCTS RAY_TRACING FMA_LEGACY)),
    hazards: GFX10.hazards.difference(GFX10_1_ONLY),
    limits: Limits { vgpr_file: (512, 8), waves: 16, nsa_addresses: 13, ..GFX10.limits },
    ..GFX10
};

const GFX11: Chip = Chip {
    generation: Generation::Gfx11,
    features: GFX10_3
        .features
        .difference(
            set!(F: SDWA SDWA_SCALAR DLC_SKIPS_L1 DOUBLE_ATOMICS SIGNED_DOTS TAGGED_ORDERED_COUNT MEMORY_CLOCKS),
        )
        .union(set!(
            F: ARCHITECTED_SCRATCH PACKED_ITEM_IDS TRUE16 DUAL_ISSUE ALU_DELAY PARAMETER_LOADS NGG_ONLY VOP3_DPP WMMA
            PARTIAL_NSA VGPR_RELEASE SWAP_HALVES MSAA_LOAD_GATHERS PAIRED_RAY_DIRECTIONS STORE_CLAUSES
        )),
    hazards: set!(H: WAVE64_HALVES CMPX_PERMLANE COUNTED_DEPENDENCIES SWIZZLE_NEEDS_INDEX)
        .union(GFX11_ONLY)
        .union(GFX11_0_ONLY),
    limits: Limits {
        pixel_lds_unit: 1024,
        instruction_line: 128,
        prefetched_lines: 63,
        scratch_size: (256, 15),
        global_offsets: (-4096, 4095),
        nsa_addresses: 5,
        clause: 32,
        ..GFX10_3.limits
    },
    ..GFX10_3
};

const GFX11_ONLY: H = set!(H: PARTIAL_FORWARDING MASK_WRITE ATTRIBUTE_RING_WAIT PERMUTE_IN_HALVES);
const GFX11_0_ONLY: H = set!(H: TRANS_USE MAD64_OVERLAP);

const GFX11_5: Chip = Chip {
    generation: Generation::Gfx11_5,
    features: GFX11.features.union(F::SCALAR_FLOAT),
    hazards: GFX11.hazards.difference(GFX11_0_ONLY).union(set!(H: EXPORT_PRIORITY POINT_SAMPLE_ORDER)),
    ..GFX11
};

const GFX12: Chip = Chip {
    generation: Generation::Gfx12,
    features: GFX11_5.features.difference(set!(F: GDS DLC SCALAR_GLC)).union(set!(
        F: ARCHITECTED_GROUP_IDS WMMA_SPREAD SPLIT_COUNTERS SPLIT_BARRIERS CACHE_SCOPES FIXED_NAN_RULES
        SCALAR_OFFSET_IN_REGISTER
    )),
    hazards: GFX11
        .hazards
        .difference(GFX11_ONLY)
        .difference(GFX11_0_ONLY)
        .union(set!(H: VALU_READ_SGPR SYSTEM_STORE_WAITS PC_ZERO_EXTENDED)),
    limits: Limits {
        primitive_index_stride: 9,
        prefetched_lines: 255,
        scratch_size: (256, 18),
        ray_count: 7,
        scalar_offset: (1 << 23) - 1,
        buffer_offset: (1 << 23) - 1,
        global_offsets: (-(1 << 23), (1 << 23) - 1),
        ..GFX11.limits
    },
    ..GFX11
}
.with_more_vgprs();

impl Chip {
    const fn with_more_vgprs(self) -> Chip {
        Chip { limits: Limits { vgpr_file: (768, 12), ..self.limits }, ..self }
    }

    const fn called(self, name: &'static str, elf_machine: u8, aliases: &'static [&'static str]) -> Chip {
        Chip { name, aliases, elf_machine, ..self }
    }

    const fn with(self, features: F) -> Chip {
        Chip { features: self.features.union(features), ..self }
    }

    const fn but(self, hazards: H) -> Chip {
        Chip { hazards: self.hazards.union(hazards), ..self }
    }
}

pub static CHIPS: &[Chip] = &[
    GFX6.called("gfx600", 0x20, &["tahiti"]).with(F::FAST_FMA32),
    GFX6.called("gfx601", 0x21, &["pitcairn", "verde"]),
    GFX6.called("gfx602", 0x3a, &["hainan", "oland"]),
    GFX7.called("gfx700", 0x22, &["kaveri"]),
    GFX7.called("gfx701", 0x23, &["hawaii"]).with(F::FAST_FMA32),
    GFX7.called("gfx702", 0x24, &[]).with(F::FAST_FMA32).but(H::LDS_16_BANKS),
    GFX7.called("gfx703", 0x25, &["kabini", "mullins"]).but(H::LDS_16_BANKS),
    GFX7.called("gfx704", 0x26, &["bonaire"]),
    GFX7.called("gfx705", 0x3b, &[]).but(H::LDS_16_BANKS),
    GFX8.called("gfx801", 0x28, &["carrizo"]).with(set!(F: FAST_FMA32 XNACK XNACK_SETTING)),
    GFX8.called("gfx802", 0x29, &["iceland", "tonga"]).but(H::SGPR_INIT),
    GFX8.called("gfx803", 0x2a, &["fiji", "polaris10", "polaris11", "polaris12", "vegam"]),
    GFX8.called("gfx805", 0x3c, &["tongapro"]).but(H::SGPR_INIT),
    GFX8.called("gfx810", 0x2b, &["stoney"])
        .with(set!(F: XNACK XNACK_SETTING D16_PACKED))
        .but(set!(H: LDS_16_BANKS D16_REGISTER_COUNT)),
    GFX9.called("gfx900", 0x2c, &["vega10"]).with(F::MAD_MIX),
    GFX9.called("gfx902", 0x2d, &["raven"]).with(set!(F: MAD_MIX XNACK)),
    GFX9.called("gfx904", 0x2e, &["vega12"]).with(F::FMA_MIX),
    GFX9.called("gfx906", 0x2f, &["vega20"]).with(set!(F: FMA_MIX DOT_PRODUCTS FMAC32 SRAM_ECC_SETTING)),
    GFX9.called("gfx909", 0x31, &["raven2"]).with(set!(F: MAD_MIX XNACK)),
    GFX9.called("gfx90c", 0x32, &["renoir"]).with(set!(F: MAD_MIX XNACK)),
    GFX10.called("gfx1010", 0x33, &["navi10"]),
    GFX10.called("gfx1011", 0x34, &["navi12"]).with(F::DOT_PRODUCTS),
    GFX10.called("gfx1012", 0x35, &["navi14"]).with(F::DOT_PRODUCTS),
    GFX10.called("gfx1013", 0x42, &[]).with(F::RAY_TRACING),
    GFX10_3.called("gfx1030", 0x36, &["navi21"]),
    GFX10_3.called("gfx1031", 0x37, &["navi22"]),
    GFX10_3.called("gfx1032", 0x38, &["navi23"]),
    GFX10_3.called("gfx1033", 0x39, &["vangogh"]),
    GFX10_3.called("gfx1034", 0x3e, &["navi24"]),
    GFX10_3.called("gfx1035", 0x3d, &["rembrandt"]),
    GFX10_3.called("gfx1036", 0x45, &["raphael_mendocino"]),
    GFX11.called("gfx1100", 0x41, &["navi31"]).with_more_vgprs().but(H::USER_SGPR_INIT16),
    GFX11.called("gfx1101", 0x46, &["navi32"]).with_more_vgprs(),
    GFX11.called("gfx1102", 0x47, &["navi33"]).but(H::USER_SGPR_INIT16),
    GFX11.called("gfx1103", 0x44, &["phoenix", "phoenix2"]),
    GFX11_5.called("gfx1150", 0x43, &[]),
    GFX11_5.called("gfx1151", 0x4a, &[]).with_more_vgprs(),
    GFX11_5.called("gfx1152", 0x55, &[]),
    GFX11_5.called("gfx1153", 0x58, &[]),
    GFX12.called("gfx1200", 0x48, &["navi44"]),
    GFX12.called("gfx1201", 0x4e, &["navi48"]),
];
