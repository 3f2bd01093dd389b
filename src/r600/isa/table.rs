//! The operations, under AMD's mnemonics, with a column for each generation. `_` marks one that lacks the operation.

use super::Generation;

/// Defines an enum of operations, and the row of facts that each has.
macro_rules! operations {
    ($(#[$meta:meta])* $name:ident: $row:ty { $($op:ident = $facts:expr;)* }) => {
        $(#[$meta])*
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($op,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$op),*];
            const ROWS: &[$row] = &[$($facts),*];

            pub const fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$(stringify!($op)),*];
                NAMES[self as usize]
            }

            #[inline]
            const fn row(self) -> &'static $row {
                &Self::ROWS[self as usize]
            }
        }
    };
}

const NONE: u16 = u16::MAX;

macro_rules! number {
    (_) => {
        NONE
    };
    ($number:literal) => {
        $number
    };
}

const fn present(number: u16) -> Option<u32> {
    if number == NONE { None } else { Some(number as u32) }
}

/// The slots of a bundle that an operation can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slots {
    /// The vector slot of its destination's channel or, if the bundle has filled that already, the transcendental slot.
    Any,
    /// The vector slot of its destination's channel. Cayman has only these.
    Vector,
    /// The transcendental slot, whatever its destination's channel.
    Trans,
    /// It stands in both x and y, or in both z and w.
    Pair,
    /// A transcendental on Cayman. It stands in x, y and z, and in w too if w is written, with the same operands.
    Spread,
    /// It stands in all four vector slots.
    Quad,
}

#[rustfmt::skip]
macro_rules! slots {
    (_) => { None };
    (A) => { Some(Slots::Any) };
    (V) => { Some(Slots::Vector) };
    (T) => { Some(Slots::Trans) };
    (P) => { Some(Slots::Pair) };
    (S) => { Some(Slots::Spread) };
    (Q) => { Some(Slots::Quad) };
}

struct AluRow {
    sources: u8,
    /// Before Evergreen, and from it on.
    opcodes: [u16; 2],
    slots: [Option<Slots>; 4],
}

macro_rules! alu_operations {
    ($($op:ident $sources:literal [$($opcode:tt)*] [$($slot:tt)*];)*) => {
        operations! {
            /// An operation of the ALUs. `LDS` stands for every [`LdsOp`]. Among the chips of a generation, only those
            /// with double precision have `FMA` and the operations that end in `_64`.
            AluOp: AluRow {
                $($op = AluRow { sources: $sources, opcodes: [$(number!($opcode)),*], slots: [$(slots!($slot)),*] };)*
            }
        }
    };
}

// Sources, opcodes, and the initial of its `Slots` on each generation.
alu_operations! {
    ADD 2 [0x00 0x00] [A A A V];                          MUL 2 [0x01 0x01] [A A A V];
    MUL_IEEE 2 [0x02 0x02] [A A A V];                     MAX 2 [0x03 0x03] [A A A V];
    MIN 2 [0x04 0x04] [A A A V];                          MAX_DX10 2 [0x05 0x05] [A A A V];
    MIN_DX10 2 [0x06 0x06] [A A A V];                     SETE 2 [0x08 0x08] [A A A V];
    SETGT 2 [0x09 0x09] [A A A V];                        SETGE 2 [0x0a 0x0a] [A A A V];
    SETNE 2 [0x0b 0x0b] [A A A V];                        SETE_DX10 2 [0x0c 0x0c] [A A A V];
    SETGT_DX10 2 [0x0d 0x0d] [A A A V];                   SETGE_DX10 2 [0x0e 0x0e] [A A A V];
    SETNE_DX10 2 [0x0f 0x0f] [A A A V];                   FRACT 1 [0x10 0x10] [A A A V];
    TRUNC 1 [0x11 0x11] [A A A V];                        CEIL 1 [0x12 0x12] [A A A V];
    RNDNE 1 [0x13 0x13] [A A A V];                        FLOOR 1 [0x14 0x14] [A A A V];
    ASHR_INT 2 [0x70 0x15] [T A A V];                     LSHR_INT 2 [0x71 0x16] [T A A V];
    LSHL_INT 2 [0x72 0x17] [T A A V];                     MOV 1 [0x19 0x19] [A A A V];
    NOP 0 [0x1a 0x1a] [A A A V];                          PRED_SETGT_UINT 2 [0x1e 0x1e] [A A A V];
    PRED_SETGE_UINT 2 [0x1f 0x1f] [A A A V];              PRED_SETE 2 [0x20 0x20] [A A A V];
    PRED_SETGT 2 [0x21 0x21] [A A A V];                   PRED_SETGE 2 [0x22 0x22] [A A A V];
    PRED_SETNE 2 [0x23 0x23] [A A A V];                   PRED_SET_INV 1 [0x24 0x24] [A A A V];
    PRED_SET_POP 2 [0x25 0x25] [A A A V];                 PRED_SET_CLR 0 [0x26 0x26] [A A A V];
    PRED_SET_RESTORE 1 [0x27 0x27] [A A A V];             PRED_SETE_PUSH 2 [0x28 0x28] [A A A V];
    PRED_SETGT_PUSH 2 [0x29 0x29] [A A A V];              PRED_SETGE_PUSH 2 [0x2a 0x2a] [A A A V];
    PRED_SETNE_PUSH 2 [0x2b 0x2b] [A A A V];              KILLE 2 [0x2c 0x2c] [A A A V];
    KILLGT 2 [0x2d 0x2d] [A A A V];                       KILLGE 2 [0x2e 0x2e] [A A A V];
    KILLNE 2 [0x2f 0x2f] [A A A V];                       AND_INT 2 [0x30 0x30] [A A A V];
    OR_INT 2 [0x31 0x31] [A A A V];                       XOR_INT 2 [0x32 0x32] [A A A V];
    NOT_INT 1 [0x33 0x33] [A A A V];                      ADD_INT 2 [0x34 0x34] [A A A V];
    SUB_INT 2 [0x35 0x35] [A A A V];                      MAX_INT 2 [0x36 0x36] [A A A V];
    MIN_INT 2 [0x37 0x37] [A A A V];                      MAX_UINT 2 [0x38 0x38] [A A A V];
    MIN_UINT 2 [0x39 0x39] [A A A V];                     SETE_INT 2 [0x3a 0x3a] [A A A V];
    SETGT_INT 2 [0x3b 0x3b] [A A A V];                    SETGE_INT 2 [0x3c 0x3c] [A A A V];
    SETNE_INT 2 [0x3d 0x3d] [A A A V];                    SETGT_UINT 2 [0x3e 0x3e] [A A A V];
    SETGE_UINT 2 [0x3f 0x3f] [A A A V];                   KILLGT_UINT 2 [0x40 0x40] [A A A V];
    KILLGE_UINT 2 [0x41 0x41] [A A A V];                  PRED_SETE_INT 2 [0x42 0x42] [A A A V];
    PRED_SETGT_INT 2 [0x43 0x43] [A A A V];               PRED_SETGE_INT 2 [0x44 0x44] [A A A V];
    PRED_SETNE_INT 2 [0x45 0x45] [A A A V];               KILLE_INT 2 [0x46 0x46] [A A A V];
    KILLGT_INT 2 [0x47 0x47] [A A A V];                   KILLGE_INT 2 [0x48 0x48] [A A A V];
    KILLNE_INT 2 [0x49 0x49] [A A A V];                   PRED_SETE_PUSH_INT 2 [0x4a 0x4a] [A A A V];
    PRED_SETGT_PUSH_INT 2 [0x4b 0x4b] [A A A V];          PRED_SETGE_PUSH_INT 2 [0x4c 0x4c] [A A A V];
    PRED_SETNE_PUSH_INT 2 [0x4d 0x4d] [A A A V];          PRED_SETLT_PUSH_INT 2 [0x4e 0x4e] [A A A V];
    PRED_SETLE_PUSH_INT 2 [0x4f 0x4f] [A A A V];          FLT_TO_INT 1 [0x6b 0x50] [T T V V];
    BFREV_INT 1 [_ 0x51] [_ _ A V];                       ADDC_UINT 2 [_ 0x52] [_ _ A V];
    SUBB_UINT 2 [_ 0x53] [_ _ A V];                       GROUP_BARRIER 0 [_ 0x54] [_ _ A V];
    GROUP_SEQ_BEGIN 0 [_ 0x55] [_ _ A _];                 GROUP_SEQ_END 0 [_ 0x56] [_ _ A _];
    SET_MODE 2 [_ 0x57] [_ _ A V];                        SET_CF_IDX0 0 [_ 0x58] [_ _ A _];
    SET_CF_IDX1 0 [_ 0x59] [_ _ A _];                     SET_LDS_SIZE 2 [_ 0x5a] [_ _ A V];
    MUL_INT24 2 [_ 0x5b] [_ _ _ V];                       MULHI_INT24 2 [_ 0x5c] [_ _ _ V];
    FLT_TO_INT_TRUNC 1 [_ 0x5d] [_ _ _ V];                EXP_IEEE 1 [0x61 0x81] [T T T S];
    LOG_CLAMPED 1 [0x62 0x82] [T T T S];                  LOG_IEEE 1 [0x63 0x83] [T T T S];
    RECIP_CLAMPED 1 [0x64 0x84] [T T T S];                RECIP_FF 1 [0x65 0x85] [T T T S];
    RECIP_IEEE 1 [0x66 0x86] [T T T S];                   RECIPSQRT_CLAMPED 1 [0x67 0x87] [T T T S];
    RECIPSQRT_FF 1 [0x68 0x88] [T T T S];                 RECIPSQRT_IEEE 1 [0x69 0x89] [T T T S];
    SQRT_IEEE 1 [0x6a 0x8a] [T T T S];                    SIN 1 [0x6e 0x8d] [T T T S];
    COS 1 [0x6f 0x8e] [T T T S];                          MULLO_INT 2 [0x73 0x8f] [T T T Q];
    MULHI_INT 2 [0x74 0x90] [T T T Q];                    MULLO_UINT 2 [0x75 0x91] [T T T Q];
    MULHI_UINT 2 [0x76 0x92] [T T T Q];                   RECIP_INT 1 [0x77 0x93] [T T T _];
    RECIP_UINT 1 [0x78 0x94] [T T T _];                   RECIP_64 2 [_ 0x95] [_ _ T S];
    RECIP_CLAMPED_64 2 [_ 0x96] [_ _ T S];                RECIPSQRT_64 2 [_ 0x97] [_ _ T S];
    RECIPSQRT_CLAMPED_64 2 [_ 0x98] [_ _ T S];            SQRT_64 2 [_ 0x99] [_ _ T S];
    FLT_TO_UINT 1 [0x79 0x9a] [T T T V];                  INT_TO_FLT 1 [0x6c 0x9b] [T T T V];
    UINT_TO_FLT 1 [0x6d 0x9c] [T T T V];                  BFM_INT 2 [_ 0xa0] [_ _ V V];
    FLT32_TO_FLT16 1 [_ 0xa2] [_ _ V V];                  FLT16_TO_FLT32 1 [_ 0xa3] [_ _ V V];
    UBYTE0_FLT 1 [_ 0xa4] [_ _ V V];                      UBYTE1_FLT 1 [_ 0xa5] [_ _ V V];
    UBYTE2_FLT 1 [_ 0xa6] [_ _ V V];                      UBYTE3_FLT 1 [_ 0xa7] [_ _ V V];
    BCNT_INT 1 [_ 0xaa] [_ _ V V];                        FFBH_UINT 1 [_ 0xab] [_ _ V V];
    FFBL_INT 1 [_ 0xac] [_ _ V V];                        FFBH_INT 1 [_ 0xad] [_ _ V V];
    FLT_TO_UINT4 1 [_ 0xae] [_ _ V V];                    DOT_IEEE 2 [_ 0xaf] [_ _ V V];
    FLT_TO_INT_RPI 1 [_ 0xb0] [_ _ V V];                  FLT_TO_INT_FLOOR 1 [_ 0xb1] [_ _ V V];
    MULHI_UINT24 2 [_ 0xb2] [_ _ V V];                    MBCNT_32HI_INT 1 [_ 0xb3] [_ _ V V];
    OFFSET_TO_FLT 1 [_ 0xb4] [_ _ V V];                   MUL_UINT24 2 [_ 0xb5] [_ _ V V];
    BCNT_ACCUM_PREV_INT 1 [_ 0xb6] [_ _ V V];             MBCNT_32LO_ACCUM_PREV_INT 1 [_ 0xb7] [_ _ V V];
    SETE_64 2 [_ 0xb8] [_ _ V V];                         SETNE_64 2 [_ 0xb9] [_ _ V V];
    SETGT_64 2 [_ 0xba] [_ _ V V];                        SETGE_64 2 [_ 0xbb] [_ _ V V];
    MIN_64 2 [_ 0xbc] [_ _ V V];                          MAX_64 2 [_ 0xbd] [_ _ V V];
    DOT4 2 [0x50 0xbe] [Q Q Q Q];                         DOT4_IEEE 2 [0x51 0xbf] [Q Q Q Q];
    CUBE 2 [0x52 0xc0] [Q Q Q Q];                         MAX4 1 [0x53 0xc1] [Q Q Q Q];
    FREXP_64 1 [0x07 0xc4] [V V V V];                     LDEXP_64 2 [0x7a 0xc5] [V V V V];
    FRACT_64 1 [0x7b 0xc6] [V V V V];                     PRED_SETGT_64 2 [0x7c 0xc7] [V V V V];
    PRED_SETE_64 2 [0x7d 0xc8] [V V V V];                 PRED_SETGE_64 2 [0x7e 0xc9] [V V V V];
    MUL_64 2 [0x1b 0xca] [V V V Q];                       ADD_64 2 [0x17 0xcb] [V V V V];
    MOVA_INT 1 [0x18 0xcc] [V V V V];                     FLT64_TO_FLT32 1 [0x1c 0xcd] [V V V V];
    FLT32_TO_FLT64 1 [0x1d 0xce] [V V V V];               SAD_ACCUM_PREV_UINT 2 [_ 0xcf] [_ _ V V];
    DOT 2 [_ 0xd0] [_ _ V V];                             MUL_PREV 1 [_ 0xd1] [_ _ V V];
    MUL_IEEE_PREV 1 [_ 0xd2] [_ _ V V];                   ADD_PREV 1 [_ 0xd3] [_ _ V V];
    MULADD_PREV 2 [_ 0xd4] [_ _ V V];                     MULADD_IEEE_PREV 2 [_ 0xd5] [_ _ V V];
    INTERP_XY 2 [_ 0xd6] [_ _ Q Q];                       INTERP_ZW 2 [_ 0xd7] [_ _ Q Q];
    INTERP_X 2 [_ 0xd8] [_ _ P P];                        INTERP_Z 2 [_ 0xd9] [_ _ P P];
    STORE_FLAGS 1 [_ 0xda] [_ _ V V];                     LOAD_STORE_FLAGS 1 [_ 0xdb] [_ _ V V];
    INTERP_LOAD_P0 1 [_ 0xe0] [_ _ V V];                  INTERP_LOAD_P10 1 [_ 0xe1] [_ _ V V];
    INTERP_LOAD_P20 1 [_ 0xe2] [_ _ V V];                 MOVA 1 [0x15 _] [V V _ _];
    MOVA_FLOOR 1 [0x16 _] [V V _ _];                      MOVA_GPR_INT 1 [0x60 _] [T _ _ _];
    BFE_UINT 3 [_ 0x04] [_ _ V V];                        BFE_INT 3 [_ 0x05] [_ _ V V];
    BFI_INT 3 [_ 0x06] [_ _ V V];                         FMA 3 [_ 0x07] [_ _ V V];
    MULADD_INT24 3 [_ 0x08] [_ _ _ V];                    CNDNE_64 3 [_ 0x09] [_ _ V V];
    FMA_64 3 [_ 0x0a] [_ _ V Q];                          LERP_UINT 3 [_ 0x0b] [_ _ V V];
    BIT_ALIGN_INT 3 [_ 0x0c] [_ _ V V];                   BYTE_ALIGN_INT 3 [_ 0x0d] [_ _ V V];
    SAD_ACCUM_UINT 3 [_ 0x0e] [_ _ V V];                  SAD_ACCUM_HI_UINT 3 [_ 0x0f] [_ _ V V];
    MULADD_UINT24 3 [_ 0x10] [_ _ V V];                   LDS 3 [_ 0x11] [_ _ V V];
    MULADD 3 [0x10 0x14] [A A A V];                       MULADD_M2 3 [0x11 0x15] [A A A V];
    MULADD_M4 3 [0x12 0x16] [A A A V];                    MULADD_D2 3 [0x13 0x17] [A A A V];
    MULADD_IEEE 3 [0x14 0x18] [A A A V];                  CNDE 3 [0x18 0x19] [A A A V];
    CNDGT 3 [0x19 0x1a] [A A A V];                        CNDGE 3 [0x1a 0x1b] [A A A V];
    CNDE_INT 3 [0x1c 0x1c] [A A A V];                     CNDGT_INT 3 [0x1d 0x1d] [A A A V];
    CNDGE_INT 3 [0x1e 0x1e] [A A A V];                    MUL_LIT 3 [0x0c 0x1f] [T T T V];
    MULADD_64 3 [0x08 _] [V V _ _];                       MULADD_64_M2 3 [0x09 _] [V V _ _];
    MULADD_64_M4 3 [0x0a _] [V V _ _];                    MULADD_64_D2 3 [0x0b _] [V V _ _];
    MUL_LIT_M2 3 [0x0d _] [A A _ _];                      MUL_LIT_M4 3 [0x0e _] [A A _ _];
    MUL_LIT_D2 3 [0x0f _] [A A _ _];                      MULADD_IEEE_M2 3 [0x15 _] [A A _ _];
    MULADD_IEEE_M4 3 [0x16 _] [A A _ _];                  MULADD_IEEE_D2 3 [0x17 _] [A A _ _];
}

impl AluOp {
    /// An operation with three sources always writes its result, and has no `absolute`, `scale` or update bits.
    #[inline]
    pub const fn sources(self) -> usize {
        self.row().sources as usize
    }

    /// `None` if the generation lacks the operation.
    #[inline]
    pub const fn slots(self, generation: Generation) -> Option<Slots> {
        self.row().slots[generation as usize]
    }

    #[inline]
    pub(super) fn opcode(self, generation: Generation) -> Option<u32> {
        self.slots(generation).and(present(self.row().opcodes[generation as usize / 2]))
    }
}

macro_rules! lds_operations {
    ($($op:ident $opcode:literal $sources:literal;)*) => {
        operations! {
            /// An operation on LDS or GDS, from Evergreen on. Its first source is an address in bytes. On LDS, those
            /// that end in `_RET` put what they read on queue A, and a second word on queue B.
            LdsOp: (u8, u8) { $($op = ($opcode, $sources);)* }
        }
    };
}

// Opcode and sources.
lds_operations! {
    ADD 0x00 2; SUB 0x01 2; RSUB 0x02 2; INC 0x03 2; DEC 0x04 2; MIN_INT 0x05 2; MAX_INT 0x06 2; MIN_UINT 0x07 2;
    MAX_UINT 0x08 2; AND 0x09 2; OR 0x0a 2; XOR 0x0b 2; MSKOR 0x0c 3; WRITE 0x0d 2; WRITE_REL 0x0e 3; WRITE2 0x0f 3;
    CMP_STORE 0x10 3; CMP_STORE_SPF 0x11 3; BYTE_WRITE 0x12 2; SHORT_WRITE 0x13 2;
    ADD_RET 0x20 2; SUB_RET 0x21 2; RSUB_RET 0x22 2; INC_RET 0x23 2; DEC_RET 0x24 2; MIN_INT_RET 0x25 2;
    MAX_INT_RET 0x26 2; MIN_UINT_RET 0x27 2; MAX_UINT_RET 0x28 2; AND_RET 0x29 2; OR_RET 0x2a 2; XOR_RET 0x2b 2;
    MSKOR_RET 0x2c 3; XCHG_RET 0x2d 2; XCHG_REL_RET 0x2e 3; XCHG2_RET 0x2f 3; CMP_XCHG_RET 0x30 3;
    CMP_XCHG_SPF_RET 0x31 3; READ_RET 0x32 1; READ_REL_RET 0x33 1; READ2_RET 0x34 2; READWRITE_RET 0x35 3;
    BYTE_READ_RET 0x36 1; UBYTE_READ_RET 0x37 1; SHORT_READ_RET 0x38 1; USHORT_READ_RET 0x39 1;
    ATOMIC_ORDERED_ALLOC 0x3f 1;
}

impl LdsOp {
    pub const fn sources(self) -> usize {
        self.row().1 as usize
    }

    pub const fn returns(self) -> bool {
        self.row().0 & RETURNS != 0
    }
}

/// The bit of an LDS or RAT opcode that asks for the old value.
const RETURNS: u8 = 0x20;

operations! {
    /// An operation on a random access target (RAT). Those that end in `_RTN` leave the old value in the target's
    /// return buffer, for a vertex fetch to read after `WAIT_ACK`. Only Cayman has `STORE_DWORD`, `STORE_SHORT` and
    /// `STORE_BYTE`, and only Evergreen has `STORE_RAW`.
    RatOp: u8 {
        NOP = 0; STORE_TYPED = 1; STORE_RAW = 2; STORE_RAW_FDENORM = 3; CMPXCHG_INT = 4; CMPXCHG_FLT = 5;
        CMPXCHG_FDENORM = 6; ADD = 7; SUB = 8; RSUB = 9; MIN_INT = 10; MIN_UINT = 11; MAX_INT = 12; MAX_UINT = 13;
        AND = 14; OR = 15; XOR = 16; MSKOR = 17; INC_UINT = 18; DEC_UINT = 19; STORE_DWORD = 20; STORE_SHORT = 21;
        STORE_BYTE = 22; NOP_RTN = 32; XCHG_RTN = 34; XCHG_FDENORM_RTN = 35; CMPXCHG_INT_RTN = 36;
        CMPXCHG_FLT_RTN = 37; CMPXCHG_FDENORM_RTN = 38; ADD_RTN = 39; SUB_RTN = 40; RSUB_RTN = 41; MIN_INT_RTN = 42;
        MIN_UINT_RTN = 43; MAX_INT_RTN = 44; MAX_UINT_RTN = 45; AND_RTN = 46; OR_RTN = 47; XOR_RTN = 48;
        MSKOR_RTN = 49; INC_UINT_RTN = 50; DEC_UINT_RTN = 51;
    }
}

impl RatOp {
    pub const fn returns(self) -> bool {
        *self.row() & RETURNS != 0
    }
}

macro_rules! same_on_every_generation {
    ($($name:ident |$row:ident| $opcode:expr;)*) => {$(
        impl super::bits::Value for $name {
            #[inline]
            fn to_bits(self) -> u32 {
                let $row = *self.row();
                $opcode.into()
            }

            fn from_bits(bits: u32) -> Option<Self> {
                Self::ALL.iter().copied().find(|op| op.to_bits() == bits)
            }
        }
    )*};
}

same_on_every_generation! {
    LdsOp |row| row.0;
    RatOp |row| row;
}

/// Defines operations that come in several formats, and have an opcode for each generation.
macro_rules! operations_by_format {
    ($(#[$meta:meta])* $name:ident: $formats:ident { $($format:ident { $($op:ident [$($opcode:tt)*];)* })* }) => {
        operations! {
            $(#[$meta])*
            $name: ($formats, [u16; 4]) { $($($op = ($formats::$format, [$(number!($opcode)),*]);)*)* }
        }

        impl $name {
            pub const fn format(self) -> $formats {
                self.row().0
            }

            pub const fn exists(self, generation: Generation) -> bool {
                self.opcode(generation).is_some()
            }

            #[inline]
            pub(super) const fn opcode(self, generation: Generation) -> Option<u32> {
                present(self.row().1[generation as usize])
            }
        }
    };
}

/// Which [`Operands`](super::Operands) an operation takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlFormat {
    Flow,
    FetchClause,
    AluClause,
    MoreLocks,
    Export,
    MemoryWrite,
    Rat,
}

operations_by_format! {
    /// An operation of the control-flow program.
    ControlOp: ControlFormat {
        Flow {
            NOP [0 0 0 0]; LOOP_START [4 4 4 4]; LOOP_END [5 5 5 5]; LOOP_START_DX10 [6 6 6 6];
            LOOP_START_NO_AL [7 7 7 7]; LOOP_CONTINUE [8 8 8 8]; LOOP_BREAK [9 9 9 9]; JUMP [10 10 10 10];
            PUSH [11 11 11 11]; PUSH_ELSE [12 12 _ _]; ELSE [13 13 13 13]; POP [14 14 14 14]; POP_JUMP [15 15 _ _];
            POP_PUSH [16 16 _ _]; POP_PUSH_ELSE [17 17 _ _]; CALL [18 18 18 18]; CALL_FS [19 19 19 19];
            RET [20 20 20 20]; EMIT_VERTEX [21 21 21 21]; EMIT_CUT_VERTEX [22 22 22 22]; CUT_VERTEX [23 23 23 23];
            KILL [24 24 24 24]; WAIT_ACK [_ 26 26 26]; JUMPTABLE [_ _ 29 29]; WAVE_SYNC [_ _ 30 30]; HALT [_ _ 31 31];
            CF_END [_ _ _ 32]; LDS_DEALLOC [_ _ _ 33]; PUSH_WQM [_ _ _ 34]; POP_WQM [_ _ _ 35]; ELSE_WQM [_ _ _ 36];
            JUMP_ANY [_ _ _ 37]; REACTIVATE [_ _ _ 38]; REACTIVATE_WQM [_ _ _ 39]; INTERRUPT [_ _ _ 40];
            INTERRUPT_AND_SLEEP [_ _ _ 41]; SET_PRIORITY [_ _ _ 42];
        }
        FetchClause {
            TEX [1 1 1 1]; VTX [2 2 2 _]; VTX_TC [3 3 _ _]; GDS [_ _ 3 3]; TEX_ACK [_ 27 27 27]; VTX_ACK [_ 28 28 _];
            VTX_TC_ACK [_ 29 _ _];
        }
        AluClause {
            ALU [8 8 8 8]; ALU_PUSH_BEFORE [9 9 9 9]; ALU_POP_AFTER [10 10 10 10]; ALU_POP2_AFTER [11 11 11 11];
            ALU_CONTINUE [13 13 13 _]; ALU_BREAK [14 14 14 _]; ALU_VALID_PIXEL_MODE [_ _ _ 14];
            ALU_ELSE_AFTER [15 15 15 15];
        }
        MoreLocks {
            ALU_EXT [_ _ 12 12];
        }
        Export {
            EXPORT [39 39 83 83]; EXPORT_DONE [40 40 84 84];
        }
        MemoryWrite {
            MEM_STREAM0 [32 32 _ _]; MEM_STREAM1 [33 33 _ _]; MEM_STREAM2 [34 34 _ _]; MEM_STREAM3 [35 35 _ _];
            MEM_STREAM0_BUF0 [_ _ 64 64]; MEM_STREAM0_BUF1 [_ _ 65 65]; MEM_STREAM0_BUF2 [_ _ 66 66];
            MEM_STREAM0_BUF3 [_ _ 67 67]; MEM_STREAM1_BUF0 [_ _ 68 68]; MEM_STREAM1_BUF1 [_ _ 69 69];
            MEM_STREAM1_BUF2 [_ _ 70 70]; MEM_STREAM1_BUF3 [_ _ 71 71]; MEM_STREAM2_BUF0 [_ _ 72 72];
            MEM_STREAM2_BUF1 [_ _ 73 73]; MEM_STREAM2_BUF2 [_ _ 74 74]; MEM_STREAM2_BUF3 [_ _ 75 75];
            MEM_STREAM3_BUF0 [_ _ 76 76]; MEM_STREAM3_BUF1 [_ _ 77 77]; MEM_STREAM3_BUF2 [_ _ 78 78];
            MEM_STREAM3_BUF3 [_ _ 79 79]; MEM_SCRATCH [36 36 80 80]; MEM_REDUCT [37 37 _ _]; MEM_RING [38 38 82 82];
            MEM_EXPORT [_ 58 85 85]; MEM_RING1 [_ _ 88 88]; MEM_RING2 [_ _ 89 89]; MEM_RING3 [_ _ 90 90];
            MEM_EXPORT_COMBINED [_ _ 91 91];
        }
        Rat {
            MEM_RAT [_ _ 86 86]; MEM_RAT_NOCACHE [_ _ 87 87]; MEM_RAT_COMBINED_NOCACHE [_ _ 92 92];
        }
    }
}

impl ControlOp {
    /// The write to a stream-output buffer. Before Evergreen there is only stream 0.
    pub fn stream_write(generation: Generation, stream: usize, buffer: usize) -> Option<Self> {
        let (first, streams) =
            if generation >= Generation::Evergreen { (Self::MEM_STREAM0_BUF0, 4) } else { (Self::MEM_STREAM0, 1) };
        (stream < streams && buffer < 4).then(|| Self::ALL[first as usize + 4 * stream + buffer])
    }
}

/// Which variant of [`Fetch`](super::Fetch) has an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FetchFormat {
    Vertex,
    Texture,
    MemoryRead,
    Gds,
}

operations_by_format! {
    /// An operation of a fetch clause. All on memory share opcode 2, and differ in the number above its low byte.
    FetchOp: FetchFormat {
        Vertex {
            VFETCH [0 0 0 0]; SEMFETCH [1 1 1 1]; GET_BUFFER_RESINFO [_ _ 14 14];
        }
        MemoryRead {
            READ_SCRATCH [_ 0x002 0x002 0x002]; READ_REDUCT [_ 0x102 _ _]; READ_MEM [_ 0x202 0x202 0x202];
        }
        Gds {
            GDS [_ _ 0x402 0x402]; TF_WRITE [_ _ 0x502 0x502];
        }
        Texture {
            LD [3 3 3 3]; GET_TEXTURE_RESINFO [4 4 4 4]; GET_NUMBER_OF_SAMPLES [5 5 5 5]; GET_LOD [6 6 6 6];
            GET_GRADIENTS_H [7 7 7 7]; GET_GRADIENTS_V [8 8 8 8]; GET_LERP [9 9 _ _]; SET_TEXTURE_OFFSETS [_ _ 9 9];
            KEEP_GRADIENTS [_ 10 10 10]; SET_GRADIENTS_H [11 11 11 11]; SET_GRADIENTS_V [12 12 12 12];
            PASS [13 13 13 13]; SET_CUBEMAP_INDEX [14 14 _ _]; FETCH4 [15 15 _ _]; SAMPLE [16 16 16 16];
            SAMPLE_L [17 17 17 17]; SAMPLE_LB [18 18 18 18]; SAMPLE_LZ [19 19 19 19]; SAMPLE_G [20 20 20 20];
            SAMPLE_G_L [21 21 _ _]; GATHER4 [_ _ 21 21]; SAMPLE_G_LB [22 22 22 22]; SAMPLE_G_LZ [23 23 _ _];
            GATHER4_O [_ _ 23 23]; SAMPLE_C [24 24 24 24]; SAMPLE_C_L [25 25 25 25]; SAMPLE_C_LB [26 26 26 26];
            SAMPLE_C_LZ [27 27 27 27]; SAMPLE_C_G [28 28 28 28]; SAMPLE_C_G_L [29 29 _ _]; GATHER4_C [_ _ 29 29];
            SAMPLE_C_G_LB [30 30 30 30]; SAMPLE_C_G_LZ [31 31 _ _]; GATHER4_C_O [_ _ 31 31];
        }
    }
}
