//! What a chip can do, and what goes wrong on it. Whether it has an opcode is in the instruction tables.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u128 {
        /// The ALU has nothing wider than a word, no denormals, and no helpers that take floats apart or divide them.
        const WORDS_ONLY = 1 << 126;
        /// There are no descriptors in registers: memory is reached through numbered slots, by 32-bit addresses.
        const SLOTS = 1 << 127;
        const WAVE32 = 1 << 0;
        /// A VOP3 instruction may carry a literal.
        const VOP3_LITERAL = 1 << 1;
        /// 1/(2π) is an inline constant.
        const INV_2PI = 1 << 2;
        const ALU16 = 1 << 3;
        const PACKED_MATH = 1 << 4;
        const DPP = 1 << 5;
        /// DPP has row broadcasts and whole-wave shifts.
        const DPP_BROADCASTS = 1 << 6;
        const SDWA = 1 << 7;
        /// SDWA takes SGPRs and inline constants, and its compares write any SGPR.
        const SDWA_SCALAR = 1 << 8;
        /// Buffer instructions take a 64-bit address.
        const ADDR64 = 1 << 9;
        const FLAT = 1 << 10;
        const GLOBAL = 1 << 11;
        /// Scalar load offsets count dwords.
        const SCALAR_OFFSET_IN_DWORDS = 1 << 12;
        /// A scalar load may take its offset from a literal.
        const SCALAR_OFFSET_LITERAL = 1 << 13;
        /// A scalar load may add both an SGPR and an immediate.
        const SCALAR_OFFSET_BOTH = 1 << 14;
        /// A scalar load can bypass its cache.
        const SCALAR_GLC = 1 << 15;
        /// Memory instructions have the DLC bit.
        const DLC = 1 << 16;
        /// A workgroup may span two compute units, each with a cache of its own.
        const WGP = 1 << 17;
        /// LDS addresses are clamped against M0.
        const LDS_LIMIT_IN_M0 = 1 << 18;
        /// Multi-dword buffer and global accesses need no alignment.
        const UNALIGNED_BUFFERS = 1 << 19;
        /// Typed buffers have one format field, not a data and a number format.
        const UNIFIED_FORMAT = 1 << 20;
        /// Image instructions name their dimension.
        const IMAGE_DIM = 1 << 21;
        const A16 = 1 << 22;
        const G16 = 1 << 23;
        const D16 = 1 << 24;
        /// Two 16-bit channels share a register.
        const D16_PACKED = 1 << 25;
        /// f32 fused multiply-add runs at full rate.
        const FAST_FMA32 = 1 << 26;
        /// Sine and cosine reduce their own argument.
        const TRIG_FULL_RANGE = 1 << 27;
        /// min and max obey the denormal mode.
        const MIN_MAX_FLUSH = 1 << 28;
        /// LS runs merged with HS, and ES with GS; their first eight SGPRs are the system's.
        const MERGED_SHADERS = 1 << 29;
        /// A pixel shader that cannot discard may end without an export.
        const OPTIONAL_PS_EXPORT = 1 << 30;
        /// Memory instructions may be replayed after a page fault.
        const XNACK = 1 << 31;
        /// `v_cmpx` writes EXEC and no SGPR.
        const CMPX_EXEC_ONLY = 1 << 32;
        /// Integer adds saturate under the clamp bit.
        const INTEGER_CLAMP = 1 << 33;
        /// The instruction fetch runs ahead, so loadable code ends in `s_code_end` padding.
        const CODE_END_PADDING = 1 << 34;
        const FMA_MIX = 1 << 35;
        const MAD_MIX = 1 << 36;
        const DOT_PRODUCTS = 1 << 37;
        const RAY_TRACING = 1 << 38;
        /// `v_fmac_f32` and `v_xnor_b32`.
        const FMAC32 = 1 << 39;
        /// Memory takes three words at once, and LDS three or four.
        const WIDE_ACCESSES = 1 << 40;
        /// A barrier lets memory operations stay in flight.
        const BACK_OFF_BARRIER = 1 << 41;
        /// Floor, ceiling, truncation and rounding of doubles.
        const ROUND_F64 = 1 << 42;
        const BYTE_PERMUTE = 1 << 43;
        /// Signed adds saturate under the clamp bit.
        const SIGNED_CLAMP = 1 << 44;
        const MEDIAN16 = 1 << 45;
        const FMA_LEGACY = 1 << 46;
        /// The system can switch replay on or off, so a code object says which it can run under.
        const XNACK_SETTING = 1 << 47;
        /// The same for error correction in the register files.
        const SRAM_ECC_SETTING = 1 << 48;
        /// A hardware register tells where LDS and private memory lie among generic addresses.
        const APERTURE_REGISTER = 1 << 49;
        /// FLAT_SCRATCH is an address, and a generic access to private memory may be wider than a word.
        const FLAT_SCRATCH_POINTER = 1 << 50;
        /// The trap handler need not be told the queue's address.
        const TRAP_FINDS_QUEUE = 1 << 51;
        /// Atomics that add f32 in LDS, and that take the least or the greatest float in global memory.
        const LDS_FLOAT_ADD = 1 << 52;
        const GLOBAL_FLOAT_MIN_MAX = 1 << 53;
        /// The hardware gives each wave its scratch memory, which only `scratch_*` instructions reach.
        const ARCHITECTED_SCRATCH = 1 << 54;
        /// A work-item's three ids share v0, ten bits each.
        const PACKED_ITEM_IDS = 1 << 55;
        /// A group's ids arrive in TTMP9 and the halves of TTMP7.
        const ARCHITECTED_GROUP_IDS = 1 << 56;
        /// 16-bit operands name a half of a register.
        const TRUE16 = 1 << 57;
        /// Two simple VALU operations of a wave32 can issue as one instruction.
        const DUAL_ISSUE = 1 << 58;
        /// `s_delay_alu` lets other waves issue while one waits for a result.
        const ALU_DELAY = 1 << 59;
        /// Attributes are loaded from LDS into VGPRs, and interpolated there.
        const PARAMETER_LOADS = 1 << 60;
        /// Geometry runs only as NGG. Parameters go through the attribute ring; there are no parameter, null or
        /// compressed exports.
        const NGG_ONLY = 1 << 61;
        /// DPP applies to VOP3 instructions and compares too.
        const VOP3_DPP = 1 << 62;
        const WMMA = 1 << 63;
        /// Matrix operands are spread over all lanes, and not repeated in each group of 16.
        const WMMA_SPREAD = 1 << 64;
        /// The scalar unit has f32 and f16 arithmetic.
        const SCALAR_FLOAT = 1 << 65;
        /// Each kind of memory operation has a counter and a wait instruction of its own.
        const SPLIT_COUNTERS = 1 << 66;
        /// A barrier is a signal and a wait.
        const SPLIT_BARRIERS = 1 << 67;
        /// Memory instructions have a temporal hint and a scope in place of GLC, SLC and DLC.
        const CACHE_SCOPES = 1 << 68;
        /// There are no IEEE and DX10_CLAMP modes: clamping turns NaN into 0, and min and max drop any NaN.
        const FIXED_NAN_RULES = 1 << 69;
        /// The last address of an NSA instruction may be a range that holds the rest.
        const PARTIAL_NSA = 1 << 70;
        /// A wave can hand back its VGPRs while its last stores are in flight.
        const VGPR_RELEASE = 1 << 71;
        const GDS = 1 << 72;
        /// DLC passes by the second-level vector cache. Elsewhere it only keeps data out of the last level.
        const DLC_SKIPS_L1 = 1 << 73;
        /// The float atomics of global memory take doubles too.
        const DOUBLE_ATOMICS = 1 << 74;
        /// Dot products of signed bytes and nibbles, and those of 16-bit integers, have opcodes of their own.
        const SIGNED_DOTS = 1 << 75;
        /// `image_msaa_load` gives one channel of four samples.
        const MSAA_LOAD_GATHERS = 1 << 76;
        /// Each word of a 16-bit ray holds one axis of its direction and of its inverse.
        const PAIRED_RAY_DIRECTIONS = 1 << 77;
        /// A buffer access's scalar offset cannot be a constant.
        const SCALAR_OFFSET_IN_REGISTER = 1 << 78;
        /// `ds_ordered_count` names the kind of shader that it comes from.
        const TAGGED_ORDERED_COUNT = 1 << 79;
        /// The clocks are read by scalar loads. Elsewhere the real time comes as the answer to a message.
        const MEMORY_CLOCKS = 1 << 80;
        /// Stores gain from clauses too, since neighbouring ones are combined.
        const STORE_CLAUSES = 1 << 81;
        /// `v_permlane64_b32` exchanges the halves of a wave64.
        const SWAP_HALVES = 1 << 90;
    }
}

bitflags::bitflags! {
    /// Orders of instructions that need padding, and other errata.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hazards: u64 {
        /// The pipeline has no interlocks for VALU results in SGPRs, wide stores, DPP, M0 or hardware registers.
        const WAIT_STATES = 1 << 0;
        /// A scalar load reads an SGPR fresh from the VALU, or a descriptor fresh from the SALU.
        const SCALAR_LOAD_OPERAND = 1 << 1;
        /// A lane is read from a fresh interpolation result.
        const INTERP_READLANE = 1 << 2;
        /// Interpolation and relative moves read M0 fresh from the SALU.
        const M0_INTERP = 1 << 3;
        /// A pending scalar load corrupts VCCZ.
        const VCCZ = 1 << 4;
        /// A store holds its data registers under the export counter.
        const STORE_HOLDS_DATA = 1 << 5;
        /// Bounds checks go wrong with an SGPR offset.
        const SOFFSET_CLAMP = 1 << 6;
        /// An LDS base that is negative cannot take an immediate offset.
        const NEGATIVE_LDS_BASE = 1 << 7;
        /// `v_fract_f64` is inexact, and the flag of `v_div_scale` is unusable.
        const DOUBLE_HELPERS = 1 << 8;
        /// Stores below a dword need GLC.
        const SUBDWORD_STORE = 1 << 9;
        /// The result of `v_interp_p1_f32` must not overlap its source.
        const LDS_16_BANKS = 1 << 10;
        /// Only one SGPR allocation size works.
        const SGPR_INIT = 1 << 11;
        /// D16 image stores and gathers count registers as if unpacked.
        const D16_REGISTER_COUNT = 1 << 12;
        const VMEM_TO_SCALAR_WRITE = 1 << 13;
        const SMEM_TO_VECTOR_WRITE = 1 << 14;
        const CMPX_PERMLANE = 1 << 15;
        const CMPX_EXEC_WAR = 1 << 16;
        const LDS_BRANCH_VMEM = 1 << 17;
        const BRANCH_OFFSET_3F = 1 << 18;
        /// NSA instructions go wrong before a buffer access, after `v_writelane` and in a clause.
        const NSA = 1 << 19;
        /// Generic FLAT ignores its immediate offset.
        const FLAT_OFFSET = 1 << 20;
        /// Multi-dword LDS accesses must be naturally aligned.
        const LDS_MISALIGNED = 1 << 21;
        const FLOAT_ATOMIC_DENORM_MODE = 1 << 22;
        /// In wave64, a VALU instruction must not write a mask over an SGPR that it reads.
        const WAVE64_HALVES = 1 << 23;
        /// `ds_permute` and `ds_bpermute` stay within each half of a wave64.
        const PERMUTE_IN_HALVES = 1 << 50;
        /// A VALU instruction reads a fresh transcendental result.
        const TRANS_USE = 1 << 24;
        /// In wave64, a VALU instruction reads two VGPRs that were written on either side of a change of EXEC.
        const PARTIAL_FORWARDING = 1 << 25;
        /// In wave64, an SGPR that was read as a lane mask is rewritten and read again.
        const MASK_WRITE = 1 << 26;
        /// An SGPR that the VALU has read is rewritten and read again.
        const VALU_READ_SGPR = 1 << 27;
        /// The result of a 64-bit multiply-add must not overlap a source.
        const MAD64_OVERLAP = 1 << 28;
        /// A wave32 needs at least 16 SGPRs set up.
        const USER_SGPR_INIT16 = 1 << 29;
        /// A swizzled buffer access fails without an index.
        const SWIZZLE_NEEDS_INDEX = 1 << 30;
        /// The VALU's results are counted, and `s_waitcnt_depctr` waits for them where no interlock does.
        const COUNTED_DEPENDENCIES = 1 << 31;
        /// Stores to the attribute ring must end before the last export.
        const ATTRIBUTE_RING_WAIT = 1 << 32;
        /// Exports need the wave's priority raised before them and lowered for a while after.
        const EXPORT_PRIORITY = 1 << 33;
        /// A sample may complete as if it were a plain load.
        const POINT_SAMPLE_ORDER = 1 << 34;
        /// Every memory operation must end before a store of system scope.
        const SYSTEM_STORE_WAITS = 1 << 35;
        /// `s_getpc_b64` zero-extends the address.
        const PC_ZERO_EXTENDED = 1 << 36;
    }
}

// No two flags share a bit.
const _: () = assert!(Features::all().bits().count_ones() as usize == <Features as bitflags::Flags>::FLAGS.len());
const _: () = assert!(Hazards::all().bits().count_ones() as usize == <Hazards as bitflags::Flags>::FLAGS.len());
