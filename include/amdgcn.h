// libamdgcn: a compiler back end for AMD GPUs from R600 to RDNA4.
//
// Find a chip, build a shader with a builder, compile it with a compiler, and take the code from the result.
//
// Errors.   No call aborts, unwinds or prints. A call on a builder keeps its error in the builder, so check once, when
//           you compile. Any other call that can fail fills in `error`, unless that is null. If memory runs out, the
//           process is aborted.
// Pointers. A null pointer is an error, except in a `_destroy`, for an output that you do not want, and for an array of
//           no elements. Any other pointer must be valid, and an object must not be used after its `_destroy`. Strings
//           are UTF-8. The library keeps no pointer to your memory.
// Structs.  A struct is passed with its `size`, which is its sizeof, so that later versions can add fields at the end.
//           Zero is the default of every field.
// Threads.  An object that a call takes without `const` must not be in use by another thread. Different objects are
//           independent, and the same input gives the same code on any thread, after any earlier compile.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef AMDGCN_H
#define AMDGCN_H

// Made by cbindgen from src/capi and src/descriptor. Do not edit.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Makes scalar and vector types, and takes them apart: see `amdgcn_type`. A vector has up to 255 lanes, and an integer
// up to 128 bits.
#define AMDGCN_INT(bits) (1 | (amdgcn_type)(bits) << 16)
#define AMDGCN_VECTOR(element, lanes) ((element) | (amdgcn_type)(lanes) << 8)
#define AMDGCN_TYPE_ELEMENT(type) ((type) & 0xffff00ff)
#define AMDGCN_TYPE_LANES(type) ((uint32_t)((type) >> 8 & 0xff))
#define AMDGCN_TYPE_ELEMENT_BITS(type) ((uint32_t)((type) >> 16 & 0xff))

// No handle: an optional operand that is left out, or what a failed call returns.
#define AMDGCN_NONE 0

// The export target of the first colour buffer. There are 8.
#define AMDGCN_TARGET_MRT0 0

// Depth, stencil and sample mask.
#define AMDGCN_TARGET_MRTZ 8

// For a pixel shader that writes nothing.
#define AMDGCN_TARGET_NULL 9

// The first position. There are 4.
#define AMDGCN_TARGET_POS0 12

// The primitive of an NGG shader.
#define AMDGCN_TARGET_PRIM 20

// The first of the two targets that dual-source blending has from gfx11 on.
#define AMDGCN_TARGET_DUAL_SOURCE0 21

// The first parameter for the pixel shader, before gfx11: see `amdgcn_build_export_parameter`. There are 32.
#define AMDGCN_TARGET_PARAM0 32

// The constant buffer that holds a shader's `AMDGCN_ARG_SGPR` arguments on a VLIW chip, word after word.
#define AMDGCN_R600_USER_DATA_BUFFER 15

// The resource through which a shader reads `amdgcn_add_data` there: all of its code, with no stride.
#define AMDGCN_R600_CODE_RESOURCE 159

// Success, or the class of a failure.
typedef enum {
  AMDGCN_STATUS_OK = 0,
  // The call or the shader is malformed.
  AMDGCN_STATUS_INVALID = 1,
  // It is sound, but the chip or this library cannot do what it asks.
  AMDGCN_STATUS_UNSUPPORTED = 2,
  // It is over a limit, which the message states.
  AMDGCN_STATUS_LIMIT = 3,
  // A bug in the library. Every object can still be reset or destroyed.
  AMDGCN_STATUS_INTERNAL = 4,
} amdgcn_status;

// How a module meets its loader. From gfx11 on, scratch memory needs no descriptor in any of them.
typedef enum {
  // The triple `amdgcn--`, as radeonsi uses it, and the default. A shader's scratch descriptor comes by the symbols
  // `SCRATCH_RSRC_DWORD0` and `SCRATCH_RSRC_DWORD1`. A kernel has Mesa's classic compute layout.
  AMDGCN_ABI_BARE = 0,
  // `amdgcn-mesa-mesa3d`, as RADV uses it. s[0:1] leads to the scratch descriptor, and the arguments start at s2.
  AMDGCN_ABI_MESA3D = 1,
  // `amdgcn-amd-amdhsa`, for kernels that an HSA runtime loads.
  AMDGCN_ABI_HSA = 2,
} amdgcn_abi;

// The hardware stage that a function runs as. From gfx9 on, LS with HS is `HS`, and ES with GS or NGG is `GS`.
// From gfx11 on there is no `VS`.
typedef enum {
  AMDGCN_STAGE_LS = 0,
  AMDGCN_STAGE_HS = 1,
  AMDGCN_STAGE_ES = 2,
  AMDGCN_STAGE_GS = 3,
  AMDGCN_STAGE_VS = 4,
  AMDGCN_STAGE_PS = 5,
  AMDGCN_STAGE_CS = 6,
  // A compute kernel, whose arguments are in memory.
  AMDGCN_STAGE_KERNEL = 7,
  // No entry point: later functions call it, and it is inlined.
  AMDGCN_STAGE_CALLABLE = 8,
} amdgcn_stage;

// A setting of a function. Each is 0 unless it says otherwise; a switch takes 0 or 1.
typedef enum {
  // f32 denormals become zero.
  AMDGCN_ATTRIBUTE_FLUSH_F32 = 0,
  // f16 and f64 denormals become zero.
  AMDGCN_ATTRIBUTE_FLUSH_F16_AND_F64 = 1,
  // An `amdgcn_rounding`.
  AMDGCN_ATTRIBUTE_ROUND_F32 = 2,
  // An `amdgcn_rounding`.
  AMDGCN_ATTRIBUTE_ROUND_F16_AND_F64 = 3,
  // The most work-items of a group, up to 1,024.
  AMDGCN_ATTRIBUTE_MAX_GROUP_SIZE = 4,
  // A workgroup stays on one compute unit.
  AMDGCN_ATTRIBUTE_CU_MODE = 5,
  // The upper half of every `AMDGCN_PTR_CONSTANT32` address.
  AMDGCN_ATTRIBUTE_ADDRESS_HIGH_BITS = 6,
  // Bits of `SPI_PS_INPUT_ADDR`: inputs that keep their VGPRs even if they are unused.
  AMDGCN_ATTRIBUTE_PS_INPUT_ADDR = 7,
  // The pixel shader, or its epilog, exports colour. On by default.
  AMDGCN_ATTRIBUTE_COLOR_EXPORT = 8,
  // It exports depth.
  AMDGCN_ATTRIBUTE_DEPTH_EXPORT = 9,
  // What a prolog returns is needed in helper lanes too.
  AMDGCN_ATTRIBUTE_WQM_OUTPUTS = 10,
} amdgcn_attribute;

// An operation for `amdgcn_build_op1`, 2 or 3; the hundreds of its number say which. Each has the meaning of LLVM's
// instruction or intrinsic of that name. Those under a comment that says "scalars" take no vectors.
typedef enum {
  AMDGCN_OP_NOT = 100,
  AMDGCN_OP_NEG = 101,
  AMDGCN_OP_ABS = 102,
  AMDGCN_OP_CTPOP = 103,
  // 0 gives the width.
  AMDGCN_OP_CTLZ = 104,
  AMDGCN_OP_CTTZ = 105,
  AMDGCN_OP_BITREVERSE = 106,
  AMDGCN_OP_BSWAP = 107,
  AMDGCN_OP_FNEG = 108,
  AMDGCN_OP_FABS = 109,
  AMDGCN_OP_FLOOR = 110,
  AMDGCN_OP_CEIL = 111,
  AMDGCN_OP_TRUNC = 112,
  AMDGCN_OP_ROUND_EVEN = 113,
  AMDGCN_OP_SQRT = 114,
  AMDGCN_OP_CANONICALIZE = 115,
  AMDGCN_OP_FREEZE = 116,
  // The hardware's own instructions, on scalars. They are good to about 1 ULP, and may flush denormals.
  AMDGCN_OP_HW_RCP = 150,
  AMDGCN_OP_HW_RSQ = 151,
  AMDGCN_OP_HW_SQRT = 152,
  AMDGCN_OP_HW_EXP2 = 153,
  AMDGCN_OP_HW_LOG2 = 154,
  // Of an angle in turns: radians over 2 pi.
  AMDGCN_OP_HW_SIN = 155,
  AMDGCN_OP_HW_COS = 156,
  AMDGCN_OP_FRACT = 157,
  AMDGCN_OP_FREXP_MANT = 158,
  AMDGCN_OP_ADD = 200,
  AMDGCN_OP_SUB = 201,
  AMDGCN_OP_MUL = 202,
  AMDGCN_OP_UDIV = 203,
  AMDGCN_OP_SDIV = 204,
  AMDGCN_OP_UREM = 205,
  AMDGCN_OP_SREM = 206,
  // A shift by the width or more is undefined.
  AMDGCN_OP_SHL = 207,
  AMDGCN_OP_LSHR = 208,
  AMDGCN_OP_ASHR = 209,
  AMDGCN_OP_AND = 210,
  AMDGCN_OP_OR = 211,
  AMDGCN_OP_XOR = 212,
  AMDGCN_OP_SMIN = 213,
  AMDGCN_OP_SMAX = 214,
  AMDGCN_OP_UMIN = 215,
  AMDGCN_OP_UMAX = 216,
  AMDGCN_OP_SADD_SAT = 217,
  AMDGCN_OP_UADD_SAT = 218,
  AMDGCN_OP_SSUB_SAT = 219,
  AMDGCN_OP_USUB_SAT = 220,
  AMDGCN_OP_FADD = 221,
  AMDGCN_OP_FSUB = 222,
  AMDGCN_OP_FMUL = 223,
  AMDGCN_OP_FDIV = 224,
  AMDGCN_OP_FREM = 225,
  // A NaN gives way to the other operand.
  AMDGCN_OP_FMIN = 226,
  AMDGCN_OP_FMAX = 227,
  AMDGCN_OP_COPYSIGN = 228,
  AMDGCN_OP_LDEXP = 229,
  // A vector and an index that need not be a constant.
  AMDGCN_OP_EXTRACT_ELEMENT = 230,
  // On f32 scalars: 0 times anything is 0.
  AMDGCN_OP_FMUL_LEGACY = 250,
  // Two f32 scalars to a vector of two f16, rounded toward zero.
  AMDGCN_OP_PACK_F16 = 251,
  // Two f32 scalars to a vector of two i16.
  AMDGCN_OP_PACK_SNORM16 = 252,
  AMDGCN_OP_PACK_UNORM16 = 253,
  // Two i32 scalars to a vector of two i16, saturated.
  AMDGCN_OP_PACK_I16 = 254,
  AMDGCN_OP_PACK_U16 = 255,
  // A condition, the value if it is true, and the value if it is false.
  AMDGCN_OP_SELECT = 300,
  AMDGCN_OP_FMA = 301,
  // A multiply and an add, fused if that is faster.
  AMDGCN_OP_FMULADD = 302,
  // A float, its lower bound and its upper bound. A NaN gives the lower. Between 0 and 1 it is usually free.
  AMDGCN_OP_CLAMP = 303,
  AMDGCN_OP_FSHL = 304,
  AMDGCN_OP_FSHR = 305,
  // A vector, an element and an index that need not be a constant.
  AMDGCN_OP_INSERT_ELEMENT = 306,
  // On scalars: the median.
  AMDGCN_OP_FMED3 = 350,
  // A scalar, the offset of a bit field in it, and the field's width.
  AMDGCN_OP_UBFE = 351,
  AMDGCN_OP_SBFE = 352,
} amdgcn_op;

// A comparison of integers or pointers.
typedef enum {
  AMDGCN_ICMP_EQ = 0,
  AMDGCN_ICMP_NE = 1,
  AMDGCN_ICMP_UGT = 2,
  AMDGCN_ICMP_UGE = 3,
  AMDGCN_ICMP_ULT = 4,
  AMDGCN_ICMP_ULE = 5,
  AMDGCN_ICMP_SGT = 6,
  AMDGCN_ICMP_SGE = 7,
  AMDGCN_ICMP_SLT = 8,
  AMDGCN_ICMP_SLE = 9,
} amdgcn_icmp;

// A comparison of floats. With a NaN, an ordered one (`O`) is false and an unordered one (`U`) is true.
typedef enum {
  AMDGCN_FCMP_OEQ = 1,
  AMDGCN_FCMP_OGT = 2,
  AMDGCN_FCMP_OGE = 3,
  AMDGCN_FCMP_OLT = 4,
  AMDGCN_FCMP_OLE = 5,
  AMDGCN_FCMP_ONE = 6,
  AMDGCN_FCMP_ORD = 7,
  AMDGCN_FCMP_UNO = 8,
  AMDGCN_FCMP_UEQ = 9,
  AMDGCN_FCMP_UGT = 10,
  AMDGCN_FCMP_UGE = 11,
  AMDGCN_FCMP_ULT = 12,
  AMDGCN_FCMP_ULE = 13,
  AMDGCN_FCMP_UNE = 14,
} amdgcn_fcmp;

// A conversion, with the meaning of LLVM's instruction of that name.
typedef enum {
  AMDGCN_CAST_BITCAST = 0,
  AMDGCN_CAST_TRUNC = 1,
  AMDGCN_CAST_ZEXT = 2,
  AMDGCN_CAST_SEXT = 3,
  AMDGCN_CAST_FPTRUNC = 4,
  AMDGCN_CAST_FPEXT = 5,
  AMDGCN_CAST_FPTOUI = 6,
  AMDGCN_CAST_FPTOSI = 7,
  AMDGCN_CAST_UITOFP = 8,
  AMDGCN_CAST_SITOFP = 9,
  AMDGCN_CAST_PTRTOINT = 10,
  AMDGCN_CAST_INTTOPTR = 11,
  AMDGCN_CAST_ADDRSPACECAST = 12,
} amdgcn_cast;

// How an atomic operation orders other accesses, as in C11.
typedef enum {
  AMDGCN_ORDERING_RELAXED = 0,
  AMDGCN_ORDERING_ACQUIRE = 1,
  AMDGCN_ORDERING_RELEASE = 2,
  AMDGCN_ORDERING_ACQ_REL = 3,
  AMDGCN_ORDERING_SEQ_CST = 4,
} amdgcn_ordering;

// Who must see an atomic operation.
typedef enum {
  AMDGCN_SCOPE_LANE = 0,
  AMDGCN_SCOPE_WAVE = 1,
  AMDGCN_SCOPE_WORKGROUP = 2,
  AMDGCN_SCOPE_DEVICE = 3,
  AMDGCN_SCOPE_SYSTEM = 4,
} amdgcn_scope;

// An atomic operation on memory, a buffer or an image.
typedef enum {
  AMDGCN_ATOMIC_SWAP = 0,
  // Stores the data if it finds `compare`, which no other operation takes.
  AMDGCN_ATOMIC_CMPSWAP = 1,
  AMDGCN_ATOMIC_ADD = 2,
  AMDGCN_ATOMIC_SUB = 3,
  AMDGCN_ATOMIC_SMIN = 4,
  AMDGCN_ATOMIC_UMIN = 5,
  AMDGCN_ATOMIC_SMAX = 6,
  AMDGCN_ATOMIC_UMAX = 7,
  AMDGCN_ATOMIC_AND = 8,
  AMDGCN_ATOMIC_OR = 9,
  AMDGCN_ATOMIC_XOR = 10,
  // Counts up, and wraps to 0 after the data.
  AMDGCN_ATOMIC_INC = 11,
  // Counts down, and wraps to the data after 0.
  AMDGCN_ATOMIC_DEC = 12,
  AMDGCN_ATOMIC_FADD = 13,
  AMDGCN_ATOMIC_FMIN = 14,
  AMDGCN_ATOMIC_FMAX = 15,
} amdgcn_atomic;

// The bits of each channel (`dfmt`). In the name of a format with unequal channels, the first channel comes last.
//
// Buffers have the formats up to `32_32_32_32`; the others are for images.
typedef enum {
  AMDGCN_DFMT_NONE = 0,
  AMDGCN_DFMT_8 = 1,
  AMDGCN_DFMT_16 = 2,
  AMDGCN_DFMT_8_8 = 3,
  AMDGCN_DFMT_32 = 4,
  AMDGCN_DFMT_16_16 = 5,
  AMDGCN_DFMT_10_11_11 = 6,
  AMDGCN_DFMT_11_11_10 = 7,
  AMDGCN_DFMT_10_10_10_2 = 8,
  AMDGCN_DFMT_2_10_10_10 = 9,
  AMDGCN_DFMT_8_8_8_8 = 10,
  AMDGCN_DFMT_32_32 = 11,
  AMDGCN_DFMT_16_16_16_16 = 12,
  AMDGCN_DFMT_32_32_32 = 13,
  AMDGCN_DFMT_32_32_32_32 = 14,
  AMDGCN_DFMT_5_6_5 = 16,
  AMDGCN_DFMT_1_5_5_5 = 17,
  AMDGCN_DFMT_5_5_5_1 = 18,
  AMDGCN_DFMT_4_4_4_4 = 19,
  AMDGCN_DFMT_8_24 = 20,
  AMDGCN_DFMT_24_8 = 21,
  AMDGCN_DFMT_X24_8_32 = 22,
  AMDGCN_DFMT_GB_GR = 32,
  AMDGCN_DFMT_BG_RG = 33,
  AMDGCN_DFMT_5_9_9_9 = 34,
  AMDGCN_DFMT_BC1 = 35,
  AMDGCN_DFMT_BC2 = 36,
  AMDGCN_DFMT_BC3 = 37,
  AMDGCN_DFMT_BC4 = 38,
  AMDGCN_DFMT_BC5 = 39,
  AMDGCN_DFMT_BC6 = 40,
  AMDGCN_DFMT_BC7 = 41,
  AMDGCN_DFMT_4_4 = 57,
} amdgcn_dfmt;

// How a channel's bits become a number (`nfmt`). BC6 is unsigned under `UNORM` and signed under `SNORM`.
typedef enum {
  AMDGCN_NFMT_UNORM = 0,
  AMDGCN_NFMT_SNORM = 1,
  AMDGCN_NFMT_USCALED = 2,
  AMDGCN_NFMT_SSCALED = 3,
  AMDGCN_NFMT_UINT = 4,
  AMDGCN_NFMT_SINT = 5,
  AMDGCN_NFMT_FLOAT = 7,
  // For images only.
  AMDGCN_NFMT_SRGB = 9,
} amdgcn_nfmt;

// The shape of an image. gfx9 lays 1D images out as 2D, so describe and access them as 2D there.
typedef enum {
  AMDGCN_DIM_1D = 0,
  AMDGCN_DIM_2D = 1,
  AMDGCN_DIM_3D = 2,
  // A cube or an array of cubes, with six layers for each.
  AMDGCN_DIM_CUBE = 3,
  AMDGCN_DIM_1D_ARRAY = 4,
  AMDGCN_DIM_2D_ARRAY = 5,
  AMDGCN_DIM_2D_MSAA = 6,
  AMDGCN_DIM_2D_MSAA_ARRAY = 7,
} amdgcn_dim;

// An operation on an image that does not filter.
typedef enum {
  AMDGCN_IMAGE_OP_LOAD = 0,
  // The texel's bits with no conversion, zero-extended.
  AMDGCN_IMAGE_OP_LOAD_PACKED = 1,
  // The same, sign-extended.
  AMDGCN_IMAGE_OP_LOAD_PACKED_SIGNED = 2,
  // The first channel of those of four samples that `dmask` names, from gfx10.3 on.
  AMDGCN_IMAGE_OP_MSAA_LOAD = 3,
  AMDGCN_IMAGE_OP_STORE = 4,
  AMDGCN_IMAGE_OP_STORE_PACKED = 5,
  AMDGCN_IMAGE_OP_ATOMIC = 6,
  // The width, height, depth or layers, and number of levels. It takes `level` and no coordinates.
  AMDGCN_IMAGE_OP_GET_RESINFO = 7,
  // The level that a sample would use, clamped and then unclamped. It takes `sampler` and float coordinates.
  AMDGCN_IMAGE_OP_GET_LOD = 8,
} amdgcn_image_op;

// A difference between neighbouring pixels. A coarse one is the same for the whole quad.
typedef enum {
  AMDGCN_DERIVATIVE_COARSE_X = 0,
  AMDGCN_DERIVATIVE_COARSE_Y = 1,
  AMDGCN_DERIVATIVE_FINE_X = 2,
  AMDGCN_DERIVATIVE_FINE_Y = 3,
} amdgcn_derivative;

// How a reduction or a scan combines values. The order in which floats are combined is not specified.
typedef enum {
  AMDGCN_COMBINE_ADD = 0,
  AMDGCN_COMBINE_MUL = 1,
  AMDGCN_COMBINE_SMIN = 2,
  AMDGCN_COMBINE_SMAX = 3,
  AMDGCN_COMBINE_UMIN = 4,
  AMDGCN_COMBINE_UMAX = 5,
  AMDGCN_COMBINE_AND = 6,
  AMDGCN_COMBINE_OR = 7,
  AMDGCN_COMBINE_XOR = 8,
  AMDGCN_COMBINE_FADD = 9,
  AMDGCN_COMBINE_FMUL = 10,
  AMDGCN_COMBINE_FMIN = 11,
  AMDGCN_COMBINE_FMAX = 12,
} amdgcn_combine;

// The part that a matrix plays in `left * right + sum`.
typedef enum {
  // Of f16, bf16 or i8.
  AMDGCN_MATRIX_LEFT = 0,
  // Of the same type.
  AMDGCN_MATRIX_RIGHT = 1,
  // Of f32, or of i32 if the factors are integers.
  AMDGCN_MATRIX_SUM = 2,
} amdgcn_matrix;

// A switch of a compiler. All are off at first.
typedef enum {
  // Makes the assembly listing, for `amdgcn_result_listing`.
  AMDGCN_OPTION_LISTING = 0,
  // Puts `AMDGCN_FLAG_CONTRACT` and `AMDGCN_FLAG_NSZ` on every float operation.
  AMDGCN_OPTION_RELAXED_FLOAT = 1,
  // Checks the program between passes and proves the register allocation. It is slow.
  AMDGCN_OPTION_VERIFY = 2,
} amdgcn_option;

// Who gives a symbol its value.
typedef enum {
  // The library: it is data that follows the code.
  AMDGCN_SYMBOL_KIND_DATA = 0,
  // The driver, which chooses an LDS address.
  AMDGCN_SYMBOL_KIND_LDS = 1,
  // The driver, as for `SCRATCH_RSRC_DWORD0`.
  AMDGCN_SYMBOL_KIND_EXTERNAL = 2,
} amdgcn_symbol_kind;

// What goes into a relocated word, from the symbol's value plus the addend.
typedef enum {
  AMDGCN_RELOCATION_KIND_ABS32 = 0,
  AMDGCN_RELOCATION_KIND_ABS32_LO = 1,
  AMDGCN_RELOCATION_KIND_ABS32_HI = 2,
  // Half of the distance from the word's own address.
  AMDGCN_RELOCATION_KIND_REL32_LO = 3,
  AMDGCN_RELOCATION_KIND_REL32_HI = 4,
} amdgcn_relocation_kind;

// What a load returns in one channel.
typedef enum {
  // The same channel of the data.
  AMDGCN_SWIZZLE_IDENTITY = 0,
  AMDGCN_SWIZZLE_ZERO = 1,
  AMDGCN_SWIZZLE_ONE = 2,
  AMDGCN_SWIZZLE_X = 3,
  AMDGCN_SWIZZLE_Y = 4,
  AMDGCN_SWIZZLE_Z = 5,
  AMDGCN_SWIZZLE_W = 6,
} amdgcn_swizzle;

// Which accesses to a buffer are out of bounds. Chips before gfx10 have no such choice, and ignore it.
typedef enum {
  // `INDEX` for a buffer with a stride and `OFFSET` for one without, which is what earlier chips do.
  AMDGCN_BOUNDS_DEFAULT = 0,
  // The index is past the records, or the offset is past the stride.
  AMDGCN_BOUNDS_INDEX_AND_OFFSET = 1,
  // The index is past the records.
  AMDGCN_BOUNDS_INDEX = 2,
  // None, unless there are no records.
  AMDGCN_BOUNDS_NONE = 3,
  // The offset is past the records, which count bytes.
  AMDGCN_BOUNDS_OFFSET = 4,
} amdgcn_bounds;

// The order of the channels of a border colour, which chips need from gfx9 on.
typedef enum {
  AMDGCN_BORDER_ORDER_XYZW = 0,
  AMDGCN_BORDER_ORDER_XWYZ = 1,
  AMDGCN_BORDER_ORDER_WZYX = 2,
  AMDGCN_BORDER_ORDER_WXYZ = 3,
  AMDGCN_BORDER_ORDER_ZYXW = 4,
  AMDGCN_BORDER_ORDER_YXWZ = 5,
} amdgcn_border_order;

// What happens to a coordinate outside the image.
typedef enum {
  AMDGCN_ADDRESS_MODE_REPEAT = 0,
  AMDGCN_ADDRESS_MODE_MIRROR = 1,
  AMDGCN_ADDRESS_MODE_CLAMP_TO_EDGE = 2,
  AMDGCN_ADDRESS_MODE_MIRROR_ONCE_TO_EDGE = 3,
  // OpenGL's old `GL_CLAMP`.
  AMDGCN_ADDRESS_MODE_CLAMP_TO_HALF_BORDER = 4,
  AMDGCN_ADDRESS_MODE_MIRROR_ONCE_TO_HALF_BORDER = 5,
  AMDGCN_ADDRESS_MODE_CLAMP_TO_BORDER = 6,
  AMDGCN_ADDRESS_MODE_MIRROR_ONCE_TO_BORDER = 7,
} amdgcn_address_mode;

// The filter within a level.
typedef enum {
  AMDGCN_FILTER_NEAREST = 0,
  AMDGCN_FILTER_LINEAR = 1,
  AMDGCN_FILTER_ANISOTROPIC_NEAREST = 2,
  AMDGCN_FILTER_ANISOTROPIC_LINEAR = 3,
} amdgcn_filter;

// The filter between levels.
typedef enum {
  // Only the first level is sampled.
  AMDGCN_MIP_FILTER_NONE = 0,
  AMDGCN_MIP_FILTER_NEAREST = 1,
  AMDGCN_MIP_FILTER_LINEAR = 2,
} amdgcn_mip_filter;

// How a filter combines its texels.
typedef enum {
  AMDGCN_REDUCTION_AVERAGE = 0,
  AMDGCN_REDUCTION_MIN = 1,
  AMDGCN_REDUCTION_MAX = 2,
} amdgcn_reduction;

// The test of a shadow sample, with the shader's reference on the left and the texel on the right.
typedef enum {
  AMDGCN_COMPARE_FUNCTION_NEVER = 0,
  AMDGCN_COMPARE_FUNCTION_LESS = 1,
  AMDGCN_COMPARE_FUNCTION_EQUAL = 2,
  AMDGCN_COMPARE_FUNCTION_LESS_OR_EQUAL = 3,
  AMDGCN_COMPARE_FUNCTION_GREATER = 4,
  AMDGCN_COMPARE_FUNCTION_NOT_EQUAL = 5,
  AMDGCN_COMPARE_FUNCTION_GREATER_OR_EQUAL = 6,
  AMDGCN_COMPARE_FUNCTION_ALWAYS = 7,
} amdgcn_compare_function;

// The colour outside an image.
typedef enum {
  AMDGCN_BORDER_COLOR_TRANSPARENT_BLACK = 0,
  AMDGCN_BORDER_COLOR_OPAQUE_BLACK = 1,
  AMDGCN_BORDER_COLOR_OPAQUE_WHITE = 2,
  // An entry of the driver's table of border colours.
  AMDGCN_BORDER_COLOR_TABLE = 3,
} amdgcn_border_color;

// What an input in SGPRs holds.
typedef enum {
  // An i32.
  AMDGCN_SGPR_KIND_INT = 0,
  // An f32.
  AMDGCN_SGPR_KIND_FLOAT = 1,
  // A 64-bit pointer to constant memory.
  AMDGCN_SGPR_KIND_POINTER = 2,
  // The lower half of a pointer to constant memory.
  AMDGCN_SGPR_KIND_POINTER32 = 3,
  // Four i32.
  AMDGCN_SGPR_KIND_BUFFER = 4,
  // Eight i32.
  AMDGCN_SGPR_KIND_IMAGE = 5,
  // Four i32.
  AMDGCN_SGPR_KIND_SAMPLER = 6,
  // An i32 that the hardware supplies. It is not counted among the user SGPRs.
  AMDGCN_SGPR_KIND_SYSTEM = 7,
} amdgcn_sgpr_kind;

// How float results are rounded.
typedef enum {
  AMDGCN_ROUNDING_NEAREST_EVEN = 0,
  AMDGCN_ROUNDING_UP = 1,
  AMDGCN_ROUNDING_DOWN = 2,
  AMDGCN_ROUNDING_TOWARD_ZERO = 3,
} amdgcn_rounding;

// Builds one module at a time, and keeps its memory for the next.
//
// The first error sticks: later calls do nothing and return `AMDGCN_NONE`, until `amdgcn_compile` reports it.
typedef struct amdgcn_builder amdgcn_builder;

// A chip. It is constant data of the library, and is never destroyed.
typedef struct amdgcn_chip amdgcn_chip;

// Compiles modules for one chip. It keeps its memory, so keep one for each thread that compiles.
typedef struct amdgcn_compiler amdgcn_compiler;

// Hands out the input SGPRs of a shader, so that the shader and the command stream agree on them.
//
// 16 user SGPRs fit, and 32 in the graphics stages from gfx9 on. Pointers and descriptors are aligned as instructions
// need them, and later inputs fill the gaps. System inputs follow the user's, so add them last; but the merged HS and
// GS of gfx9 on have theirs in s0 to s7.
typedef struct amdgcn_layout amdgcn_layout;

// The outcome of a compile. It owns all that its functions return, outlives its compiler and its builder, and may be
// read by several threads at once.
typedef struct amdgcn_result amdgcn_result;

// Why a call failed. A call that succeeds leaves it as it was.
typedef struct {
  amdgcn_status status;
  // The place in IR text, counted from 1. Both are 0 for other errors.
  uint32_t line;
  uint32_t column;
  // UTF-8 with a final NUL. It starts with the name of the call that was at fault.
  char message[500];
} amdgcn_error;

// What a driver needs to know of a chip to choose what to build.
typedef struct {
  // LLVM's name for it, such as "gfx1030".
  char name[16];
  // 60, 70, 80, 90, 101, 103, 110, 115 or 120, for gfx6 to gfx12; 30, 31, 40 or 50 for R600, R700, Evergreen
  // and Cayman.
  uint32_t generation;
  // The most LDS that a workgroup can have, in bytes.
  uint32_t lds_size;
  bool has_wave32;
  // LS runs merged with HS, and ES with GS.
  bool has_merged_stages;
  // There are 16-bit instructions. Without them, 16-bit arithmetic is done in 32 bits.
  bool has_alu16;
  // Images and formatted buffers take 16-bit data.
  bool has_d16;
  // Images take 16-bit coordinates.
  bool has_a16;
  // Images take 16-bit derivatives beside 32-bit coordinates.
  bool has_g16;
  bool has_dot_products;
  bool has_ray_tracing;
  // Geometry can run as NGG, in `AMDGCN_STAGE_GS`.
  bool has_ngg;
  // It must. Parameters go through the attribute ring, and stream output is the shader's work.
  bool needs_ngg;
  // There is `amdgcn_build_matrix_multiply_add`.
  bool has_matrices;
  // The hardware finds each wave's scratch memory: a shader gets no descriptor and no offset for it.
  bool has_architected_scratch;
} amdgcn_chip_info;

// A shader, a kernel or a function that they call.
typedef uint64_t amdgcn_function;

// The result of an instruction, a constant or an argument. Like every handle, it is valid for the builder that made
// it until that builder is reset.
typedef uint64_t amdgcn_value;

// A scalar, a vector, an array or a struct. Integers have no sign; operations do.
//
// Arrays and structs are handles. The others are constants, with a byte each, from the lowest: the kind, the lanes (0
// for a scalar), the bits of an element, and a pointer's address space.
typedef uint64_t amdgcn_type;

// `AMDGCN_ARG_` bits.
typedef uint32_t amdgcn_arg_flags;

// Promises about one instruction, with LLVM's meanings. Those that mean nothing to the instruction are ignored.
typedef uint32_t amdgcn_flags;

// A variable, which the builder turns into SSA values and phis.
typedef uint64_t amdgcn_variable;

// A basic block.
typedef uint64_t amdgcn_block;

// `AMDGCN_CACHE_` bits, for buffers and images. They have gfx10's names, and ask every chip for the same behaviour.
typedef uint32_t amdgcn_cache;

// A sample or a gather. Zero it, and set what is needed: the operands that are present choose the instruction.
//
// At most one of `bias`, `lod`, `level_zero` and the derivatives may be given. Without the last three, the level comes
// from the neighbouring pixels. Coordinates, derivatives, `bias` and the levels may be f16 where the chip allows.
typedef struct {
  // Eight i32, or four for a 128-bit descriptor.
  amdgcn_value image;
  // Four i32.
  amdgcn_value sampler;
  // As many f32 as the dimension has, with the layer last. A cube's come from `amdgcn_build_cube_coordinates`.
  amdgcn_value coordinates[4];
  // One for each coordinate but the layer and the face.
  amdgcn_value ddx[3];
  amdgcn_value ddy[3];
  // An i32 with a signed 6-bit offset in texels for each coordinate, one in each byte.
  amdgcn_value offset;
  amdgcn_value bias;
  // The f32 reference of a shadow sample.
  amdgcn_value compare;
  amdgcn_value lod;
  // No finer level is sampled. It does not go with `lod` or `level_zero`.
  amdgcn_value min_lod;
  // The scalar type of each channel of the result: f32 unless it is given.
  amdgcn_type channel_type;
  amdgcn_dim dimension;
  // A bit for each channel to return; 0 for all four. A gather takes one bit, and 0 for the first channel.
  uint32_t dmask;
  amdgcn_cache cache;
  // Returns one channel of each of the four texels, unfiltered.
  bool gather;
  bool level_zero;
  // One level serves the whole quad.
  bool coarse_derivatives;
  // Coordinates count texels.
  bool unnormalized;
  // With either, the result is a struct of the channels and an i32, which is not 0 after a texture fault (`tfe`) or
  // a level warning (`lwe`).
  bool tfe;
  bool lwe;
} amdgcn_sample_args;

// The operands of `amdgcn_build_image`. Zero it, and set what is needed.
typedef struct {
  // Eight i32, or four for a 128-bit descriptor.
  amdgcn_value image;
  amdgcn_value sampler;
  // As many i32 as the dimension has, then the layer, then the sample. They may be i16 where the chip allows.
  amdgcn_value coordinates[4];
  // The mip level; optional.
  amdgcn_value level;
  // What a store or an atomic writes.
  amdgcn_value data;
  amdgcn_value compare;
  // The scalar type of each channel of a load's result: f32 unless it is given.
  amdgcn_type channel_type;
  amdgcn_image_op op;
  amdgcn_atomic atomic;
  amdgcn_dim dimension;
  // A bit for each channel to load or store; 0 for all that there are.
  uint32_t dmask;
  amdgcn_cache cache;
  // As for a sample.
  bool tfe;
  bool lwe;
} amdgcn_image_args;

// `AMDGCN_EXPORT_` bits.
typedef uint32_t amdgcn_export_flags;

// `AMDGCN_PRODUCT_` bits, for matrices of integers.
typedef uint32_t amdgcn_product_flags;

// What the hardware needs to start an entry point.
typedef struct {
  // Where its code lies in `amdgcn_result_code`, in bytes.
  uint32_t code_offset;
  uint32_t code_size;
  // `SPI_SHADER_PGM_RSRC1` to 3, or `COMPUTE_PGM_RSRC1` to 3, with every field that follows from the code.
  // The driver adds the system values that a shader is to receive, and any LDS that it lays out itself.
  // `USER_SGPR` is the layout's count for a shader that has one, and otherwise counts every SGPR argument.
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint32_t rsrc3;
  // `SPI_TMPRING_SIZE` or `COMPUTE_TMPRING_SIZE`, less the number of waves.
  uint32_t tmpring_size;
  // `SPI_PS_INPUT_ENA` and `SPI_PS_INPUT_ADDR`.
  uint32_t ps_input_ena;
  uint32_t ps_input_addr;
  uint32_t wave_size;
  // The registers to allocate. Shader parts that run as one need the greatest of their counts.
  uint32_t vgprs;
  uint32_t sgprs;
  // In bytes, rounded up as the hardware allocates it.
  uint32_t scratch_per_wave;
  // In bytes, without the LDS symbols among the relocations.
  uint32_t lds_size;
  // The bytes of a kernel's argument segment; 0 for a shader.
  uint32_t kernarg_size;
  // It may kill or demote pixels.
  bool discards;
  // Only on a VLIW chip, where `rsrc1` is `SQ_PGM_RESOURCES` and `vgprs` counts GPRs: that word's `STACK_SIZE`, a
  // pixel shader's attributes up to the last that it reads, and a bit for each of those that must be flat.
  uint32_t stack_size;
  uint32_t attributes;
  uint32_t flat_attributes;
} amdgcn_config;

// Figures about an entry point, for reports.
typedef struct {
  const char *name;
  uint32_t instructions;
  uint32_t spilled_vgprs;
  uint32_t spilled_sgprs;
  // The waves that fit on a SIMD, as far as registers decide.
  uint32_t waves;
} amdgcn_statistics;

// A word of code that depends on a symbol.
typedef struct {
  const char *symbol;
  amdgcn_symbol_kind symbol_kind;
  // Of an LDS symbol, in bytes.
  uint32_t lds_size;
  uint32_t lds_align;
  amdgcn_relocation_kind kind;
  // In bytes from the start of the code.
  uint32_t offset;
  int32_t addend;
} amdgcn_relocation;

// The value that the driver gives a symbol.
typedef struct {
  const char *name;
  uint64_t value;
} amdgcn_symbol_value;

// A buffer. An address and a number of records are enough for a raw one.
typedef struct {
  // 48 bits, which may be sign-extended.
  uint64_t address;
  // Elements if there is a stride, and bytes if not. This holds on gfx8 too, where the hardware wants bytes.
  uint32_t records;
  // Bytes from one element to the next, up to 16,383.
  uint32_t stride;
  // For format loads and stores. `NONE` stands for one 32-bit float, since untyped accesses need a format too.
  amdgcn_dfmt data_format;
  amdgcn_nfmt number_format;
  amdgcn_swizzle swizzle[4];
  amdgcn_bounds bounds;
  // Elements of a swizzled buffer that are interleaved: 8, 16, 32 or 64. With 0, the buffer is not swizzled.
  uint32_t index_stride;
  // Bytes of one element that stay together in a swizzled buffer: 2, 4, 8 or 16. gfx9 and gfx10 have only 4, and
  // later chips 4 and 16. 0 is 4.
  uint32_t element_size;
  // Adds the lane's number to the index. gfx8 and gfx9 then have no room for a format.
  bool add_lane;
} amdgcn_buffer_descriptor;

// A view of an image that has no compression metadata. A size or a count of 0 stands for 1.
typedef struct {
  // A multiple of 256; 48 bits, which may be sign-extended.
  uint64_t address;
  amdgcn_dim dimension;
  amdgcn_dfmt data_format;
  amdgcn_nfmt number_format;
  amdgcn_swizzle swizzle[4];
  // Of level 0, up to 16,384, or 65,536 on gfx12.
  uint32_t width;
  uint32_t height;
  // Of a 3D image, up to 8,192, or 16,384 on gfx12.
  uint32_t depth;
  // Texels from row to row; 0 for the width. gfx10.1 cannot set it, and later chips only for 1D and 2D.
  uint32_t pitch;
  // The levels in view.
  uint32_t first_level;
  uint32_t last_level;
  // The levels of the whole image, where it has more than `last_level + 1`.
  uint32_t levels;
  // The layers in view, of an array or a cube.
  uint32_t first_layer;
  uint32_t last_layer;
  // Of an MSAA image: 2, 4, 8 or 16.
  uint32_t samples;
  // The tiling index up to gfx8, and the swizzle mode from gfx9.
  uint32_t tiling;
  // No finer level is sampled. It is clamped to [0, 15], or [0, 17] on gfx12.
  float min_lod;
  amdgcn_border_order border_order;
} amdgcn_image_descriptor;

// A sampler. Levels of detail are clamped to what the chip holds, and cut to steps of 1/256.
typedef struct {
  // For the three coordinates.
  amdgcn_address_mode address_mode[3];
  amdgcn_filter mag_filter;
  amdgcn_filter min_filter;
  amdgcn_mip_filter mip_filter;
  amdgcn_reduction reduction;
  // For the anisotropic filters: 1, 2, 4, 8 or 16. 0 is 1.
  uint32_t max_anisotropy;
  amdgcn_compare_function compare;
  float min_lod;
  // Set it to 17 for all levels to be used.
  float max_lod;
  float lod_bias;
  amdgcn_border_color border_color;
  // The entry for a border colour from the table, up to 4,095.
  uint32_t border_index;
  // Coordinates count texels.
  bool unnormalized;
  // The nearest filter truncates a coordinate, and does not round it.
  bool truncate_coordinates;
  // Filtering stops at the edges of a cube's face.
  bool cube_seams;
} amdgcn_sampler_descriptor;

// A shader's argument takes the next VGPRs.
#define AMDGCN_ARG_VGPR 0

// It takes the next SGPRs.
#define AMDGCN_ARG_SGPR (1 << 0)

// What this pointer leads to is reached through no other.
#define AMDGCN_ARG_NOALIAS (1 << 1)

// Nothing is written through this pointer.
#define AMDGCN_ARG_READONLY (1 << 2)

#define AMDGCN_VOID 0

#define AMDGCN_I1 (1 | (1 << 16))

#define AMDGCN_I8 (1 | (8 << 16))

#define AMDGCN_I16 (1 | (16 << 16))

#define AMDGCN_I32 (1 | (32 << 16))

#define AMDGCN_I64 (1 | (64 << 16))

#define AMDGCN_F16 (2 | (16 << 16))

#define AMDGCN_F32 (2 | (32 << 16))

#define AMDGCN_F64 (2 | (64 << 16))

#define AMDGCN_BF16 (3 | (16 << 16))

// A pointer to global memory, LDS or private memory.
#define AMDGCN_PTR_GENERIC (4 | (64 << 16))

#define AMDGCN_PTR_GLOBAL ((4 | (64 << 16)) | (1 << 24))

// A pointer into the data share of the whole device, for atomic counters. gfx12 has none.
#define AMDGCN_PTR_GDS ((4 | (32 << 16)) | (2 << 24))

#define AMDGCN_PTR_LDS ((4 | (32 << 16)) | (3 << 24))

// A pointer to global memory that does not change while the shader runs.
#define AMDGCN_PTR_CONSTANT ((4 | (64 << 16)) | (4 << 24))

#define AMDGCN_PTR_PRIVATE ((4 | (32 << 16)) | (5 << 24))

// The lower half of an `AMDGCN_PTR_CONSTANT`; the upper is `AMDGCN_ATTRIBUTE_ADDRESS_HIGH_BITS`.
#define AMDGCN_PTR_CONSTANT32 ((4 | (32 << 16)) | (6 << 24))

// No operand or result is a NaN.
#define AMDGCN_FLAG_NNAN (1 << 0)

// No operand or result is infinite.
#define AMDGCN_FLAG_NINF (1 << 1)

// The sign of a zero does not matter.
#define AMDGCN_FLAG_NSZ (1 << 2)

// A division may multiply by the reciprocal.
#define AMDGCN_FLAG_ARCP (1 << 3)

// It may be fused with another operation that has this flag.
#define AMDGCN_FLAG_CONTRACT (1 << 4)

// A function may be approximated.
#define AMDGCN_FLAG_AFN (1 << 5)

// It may be reassociated.
#define AMDGCN_FLAG_REASSOC (1 << 6)

// A division or a square root may be 2.5 ULP off, as graphics APIs allow.
#define AMDGCN_FLAG_RELAXED_ULP (1 << 7)

// It does not wrap as an unsigned number.
#define AMDGCN_FLAG_NUW (1 << 8)

// It does not wrap as a signed number.
#define AMDGCN_FLAG_NSW (1 << 9)

// A division or a right shift drops no bit that is set.
#define AMDGCN_FLAG_EXACT (1 << 10)

// The operands of an or have no set bit in common.
#define AMDGCN_FLAG_DISJOINT (1 << 11)

// An address stays within its object.
#define AMDGCN_FLAG_INBOUNDS (1 << 12)

// A memory access happens exactly as it is written.
#define AMDGCN_FLAG_VOLATILE (1 << 13)

// The data need not stay in a cache.
#define AMDGCN_FLAG_NONTEMPORAL (1 << 14)

// What a load reads does not change while the shader runs.
#define AMDGCN_FLAG_INVARIANT (1 << 15)

// An atomic operation orders only the accesses to its own address space.
#define AMDGCN_FLAG_ONE_ADDRESS_SPACE (1 << 16)

// Globally coherent: a load misses the first cache.
#define AMDGCN_CACHE_GLC (1 << 0)

// System-level coherent, or streaming.
#define AMDGCN_CACHE_SLC (1 << 1)

// A load misses the cache that gfx10 added; a coherent one needs it beside GLC. Other chips ignore it.
#define AMDGCN_CACHE_DLC (1 << 2)

// The buffer is swizzled, so neighbouring accesses must not be merged.
#define AMDGCN_CACHE_SWIZZLED (1 << 3)

// What is written is read by a fixed-function unit, as tessellation factors are. Only gfx12 needs to know.
#define AMDGCN_CACHE_SYSTEM (1 << 4)

// The last export of its kind. A vertex needs it on a position, and a pixel on its last export.
#define AMDGCN_EXPORT_DONE (1 << 0)

// EXEC says which pixels are alive. A pixel shader needs it on its last export.
#define AMDGCN_EXPORT_VALID_MASK (1 << 1)

// The values are up to two vectors of two 16-bit channels.
#define AMDGCN_EXPORT_COMPRESSED (1 << 2)

// The elements of the left factor are signed.
#define AMDGCN_PRODUCT_SIGNED_LEFT (1 << 0)

// Those of the right factor are.
#define AMDGCN_PRODUCT_SIGNED_RIGHT (1 << 1)

// The sum saturates, and does not wrap.
#define AMDGCN_PRODUCT_SATURATE (1 << 2)

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version and a hash of its source. The same id and input give the same code, so a driver can put it
// in the key of its shader cache.
const char *amdgcn_build_id(void);

// Finds a chip by LLVM's name ("gfx1030") or Mesa's ("navi21"), in any letter case.
const amdgcn_chip *amdgcn_chip_find(const char *name, amdgcn_error *error);

// Fills in `info`.
amdgcn_status amdgcn_chip_get_info(const amdgcn_chip *chip, amdgcn_chip_info *info, size_t size, amdgcn_error *error);

// Makes a builder with an empty module.
amdgcn_builder *amdgcn_builder_create(const amdgcn_chip *chip, amdgcn_error *error);

// Frees a builder.
void amdgcn_builder_destroy(amdgcn_builder *builder);

// Starts an empty module. It clears the error, and ends the life of every handle.
void amdgcn_builder_reset(amdgcn_builder *builder);

// Reports the error that has stuck, if any. The message counts the calls on the builder since its reset.
amdgcn_status amdgcn_builder_check(const amdgcn_builder *builder, amdgcn_error *error);

// Ends the function that is being built, and gives the module as LLVM IR, for `llc` or for a bug report.
//
// The text lasts until the builder is printed again, reset or destroyed.
const char *amdgcn_builder_print(amdgcn_builder *builder, amdgcn_error *error);

// Chooses the module's ABI, before its first function.
void amdgcn_set_abi(amdgcn_builder *builder, amdgcn_abi abi);

// Ends the function that is being built, if any, and begins another at its entry block.
//
// `wave_size` is 32 or 64, or 0 for 32 where the chip has it.
amdgcn_function amdgcn_begin_function(amdgcn_builder *builder,
                                      const char *name,
                                      amdgcn_stage stage,
                                      uint32_t wave_size);

// Changes a setting of the function that is being built.
void amdgcn_set_attribute(amdgcn_builder *builder, amdgcn_attribute attribute, uint32_t value);

// Promises the exact size of the function's workgroups.
void amdgcn_set_group_size(amdgcn_builder *builder, uint32_t x, uint32_t y, uint32_t z);

// Adds an argument to the function that is being built.
//
// A shader's arguments fill the SGPRs and the VGPRs in order, with no gaps. The VGPR arguments of a pixel shader stand
// for the bits of `SPI_PS_INPUT_ADDR` in order, and the unused ones are not loaded.
amdgcn_value amdgcn_add_arg(amdgcn_builder *builder, amdgcn_type type, amdgcn_arg_flags flags);

// Adds the inputs of a layout as the function's SGPR arguments. `amdgcn_sgpr_arg` gives their values.
//
// Under `AMDGCN_ABI_MESA3D`, the layout's s[0:1] is the pointer that leads to the scratch descriptor.
void amdgcn_add_layout_args(amdgcn_builder *builder, const amdgcn_layout *layout);

// The argument that starts in this SGPR, as `amdgcn_layout_add` and `amdgcn_layout_find` return it.
amdgcn_value amdgcn_sgpr_arg(amdgcn_builder *builder, int32_t sgpr);

// Ends the block by returning `count` values. Every return of a function must have the same types.
//
// A shader that returns nothing ends the program. One that returns values is a part: it leaves each i32 in the next
// SGPR and each f32 in the next VGPR, and runs on into the code that is pasted after it. A callable function returns
// one value, or several as a struct.
void amdgcn_build_return(amdgcn_builder *builder, const amdgcn_value *values, size_t count);

// Calls a function of `AMDGCN_STAGE_CALLABLE` that was built before this one.
amdgcn_value amdgcn_build_call(amdgcn_builder *builder,
                               amdgcn_function function,
                               const amdgcn_value *args,
                               size_t count);

// An array type.
amdgcn_type amdgcn_array_type(amdgcn_builder *builder, amdgcn_type element, uint32_t length);

// A struct type, with each field at its natural alignment.
amdgcn_type amdgcn_struct_type(amdgcn_builder *builder, const amdgcn_type *fields, size_t count);

// The type of a value. Equal types have equal numbers.
amdgcn_type amdgcn_type_of(amdgcn_builder *builder, amdgcn_value value);

// A constant from its bits, which are cut or zero-extended to fit. A vector has it in every lane.
amdgcn_value amdgcn_const_bits(amdgcn_builder *builder, amdgcn_type type, uint64_t bits);

// A float constant, rounded to the nearest of its type. A vector has it in every lane.
amdgcn_value amdgcn_const_float(amdgcn_builder *builder, amdgcn_type type, double value);

// An i32 constant.
amdgcn_value amdgcn_const_i32(amdgcn_builder *builder, uint32_t value);

// An f32 constant.
amdgcn_value amdgcn_const_f32(amdgcn_builder *builder, float value);

// A value that may be anything.
amdgcn_value amdgcn_undef(amdgcn_builder *builder, amdgcn_type type);

// A vector of 2 to 255 scalars of one type. One value comes back as it is.
amdgcn_value amdgcn_build_vector(amdgcn_builder *builder, const amdgcn_value *elements, size_t count);

// An element of a vector or an array, or a field of a struct. A scalar is its own element 0.
amdgcn_value amdgcn_build_extract(amdgcn_builder *builder, amdgcn_value value, uint32_t index);

// A copy of a vector, an array or a struct with one element replaced.
amdgcn_value amdgcn_build_insert(amdgcn_builder *builder, amdgcn_value value, amdgcn_value element, uint32_t index);

// Picks `count` elements of a vector, by their indices. One comes back as a scalar.
amdgcn_value amdgcn_build_swizzle(amdgcn_builder *builder, amdgcn_value vector, const uint8_t *indices, size_t count);

// Adds flags to the instruction that gave `value`, and returns `value`.
amdgcn_value amdgcn_add_flags(amdgcn_builder *builder, amdgcn_value value, amdgcn_flags flags);

// Promises that an integer is at least `low` and less than `high`, without sign. The promise is kept only for
// an argument, and for a scalar that a load, an intrinsic or a call gives.
void amdgcn_set_range(amdgcn_builder *builder, amdgcn_value value, uint64_t low, uint64_t high);

// An operation on one value.
amdgcn_value amdgcn_build_op1(amdgcn_builder *builder, amdgcn_op op, amdgcn_value x);

// An operation on two values.
amdgcn_value amdgcn_build_op2(amdgcn_builder *builder, amdgcn_op op, amdgcn_value x, amdgcn_value y);

// An operation on three values.
amdgcn_value amdgcn_build_op3(amdgcn_builder *builder, amdgcn_op op, amdgcn_value x, amdgcn_value y, amdgcn_value z);

// Compares integers or pointers, for an i1 or a vector of them.
amdgcn_value amdgcn_build_icmp(amdgcn_builder *builder, amdgcn_icmp predicate, amdgcn_value x, amdgcn_value y);

// Compares floats, for an i1 or a vector of them.
amdgcn_value amdgcn_build_fcmp(amdgcn_builder *builder, amdgcn_fcmp predicate, amdgcn_value x, amdgcn_value y);

// Converts a value. One that has the type already comes back as it is.
amdgcn_value amdgcn_build_cast(amdgcn_builder *builder, amdgcn_cast cast, amdgcn_value value, amdgcn_type type);

// Calls any intrinsic by LLVM's name, such as "llvm.amdgcn.udot4", with LLVM's operands.
//
// The name needs no type suffixes. `result` may be `AMDGCN_VOID` wherever the operands decide the result's type.
amdgcn_value amdgcn_build_intrinsic(amdgcn_builder *builder,
                                    const char *name,
                                    amdgcn_type result,
                                    const amdgcn_value *operands,
                                    size_t count);

// Inline assembly, with LLVM's constraints, such as "=v,v,s". Several outputs come back as a struct.
amdgcn_value amdgcn_build_asm(amdgcn_builder *builder,
                              const char *assembly,
                              const char *constraints,
                              bool side_effects,
                              amdgcn_type result,
                              const amdgcn_value *operands,
                              size_t count);

// A copy of `value`, in SGPRs or in VGPRs, that the compiler knows nothing about and does not move or merge.
//
// With `AMDGCN_NONE`, it only keeps other side effects from moving across this place.
amdgcn_value amdgcn_build_optimization_barrier(amdgcn_builder *builder, amdgcn_value value, bool in_sgprs);

// Begins the code that runs where the i1 `condition` is true.
void amdgcn_build_if(amdgcn_builder *builder, amdgcn_value condition);

// Begins the code that runs where it is false.
void amdgcn_build_else(amdgcn_builder *builder);

// Ends the innermost if.
void amdgcn_build_endif(amdgcn_builder *builder);

// Begins a loop, which only a break or a return leaves.
void amdgcn_build_loop(amdgcn_builder *builder);

// Ends the block by leaving the innermost loop. An else, an endif or an endloop comes next.
void amdgcn_build_break(amdgcn_builder *builder);

// Ends the block by going to the start of the innermost loop.
void amdgcn_build_continue(amdgcn_builder *builder);

// Ends the body of the innermost loop.
void amdgcn_build_endloop(amdgcn_builder *builder);

// A variable of a scalar or vector type. It is undefined until it is set, and it takes no memory.
amdgcn_variable amdgcn_add_variable(amdgcn_builder *builder, amdgcn_type type);

// Gives a variable a value.
void amdgcn_build_set(amdgcn_builder *builder, amdgcn_variable variable, amdgcn_value value);

// The value that a variable has here.
amdgcn_value amdgcn_build_get(amdgcn_builder *builder, amdgcn_variable variable);

// A new block, for branches to name.
amdgcn_block amdgcn_add_block(amdgcn_builder *builder);

// Goes on building at the end of a block.
void amdgcn_set_block(amdgcn_builder *builder, amdgcn_block block);

// The block that is being built. Ask just before a jump, an else or an endif, to learn what a phi must name.
amdgcn_block amdgcn_current_block(amdgcn_builder *builder);

// Ends the block with a jump.
void amdgcn_build_jump(amdgcn_builder *builder, amdgcn_block target);

// Ends the block with a branch on an i1.
void amdgcn_build_branch(amdgcn_builder *builder, amdgcn_value condition, amdgcn_block if_true, amdgcn_block if_false);

// Ends the block with a jump to `targets[i]` where `selector` equals `cases[i]`, and to `otherwise` where none does.
void amdgcn_build_switch(amdgcn_builder *builder,
                         amdgcn_value selector,
                         amdgcn_block otherwise,
                         const uint64_t *cases,
                         const amdgcn_block *targets,
                         size_t count);

// Ends a block that no lane can reach.
void amdgcn_build_unreachable(amdgcn_builder *builder);

// A phi at the start of the current block. Its incoming values can be added at any time before the function ends.
amdgcn_value amdgcn_build_phi(amdgcn_builder *builder, amdgcn_type type);

// Gives a phi its value for one edge into its block. It needs one for each edge.
void amdgcn_add_incoming(amdgcn_builder *builder, amdgcn_value phi, amdgcn_block from, amdgcn_value value);

// Adds `size` bytes that the compiler lays out, and gives their address as a `pointer`.
//
// Constant and global data are copied from `data`, or are zero if that is null, and follow the code. LDS takes no
// data, is laid out from address 0, and counts in `amdgcn_config.lds_size`.
amdgcn_value amdgcn_add_data(amdgcn_builder *builder,
                             amdgcn_type pointer,
                             const void *data,
                             uint32_t size,
                             uint32_t align);

// Adds a symbol whose address the loader supplies, and gives that address as a `pointer`.
amdgcn_value amdgcn_add_symbol(amdgcn_builder *builder,
                               amdgcn_type pointer,
                               const char *name,
                               uint32_t size,
                               uint32_t align);

// The pointer to LDS at an i32 byte `address`, for a driver that lays LDS out itself and adds its size to RSRC2.
amdgcn_value amdgcn_build_lds_pointer(amdgcn_builder *builder, amdgcn_value address);

// Private memory for one value of a type, such as an array, that lasts until the function returns.
amdgcn_value amdgcn_build_alloca(amdgcn_builder *builder, amdgcn_type type);

// `pointer` plus a signed `index` times the size of `element`. `AMDGCN_I8` makes it a byte offset.
amdgcn_value amdgcn_build_gep(amdgcn_builder *builder, amdgcn_type element, amdgcn_value pointer, amdgcn_value index);

// Loads a value. `align` is in bytes; 0 stands for the size of one element.
amdgcn_value amdgcn_build_load(amdgcn_builder *builder,
                               amdgcn_type type,
                               amdgcn_value pointer,
                               uint32_t align,
                               amdgcn_flags flags);

// Loads entry `index` of a `table` of descriptors or other constants. It is a scalar load if the address is uniform.
amdgcn_value amdgcn_build_load_entry(amdgcn_builder *builder, amdgcn_type type, amdgcn_value table, amdgcn_value index);

// Stores a value. `align` is as for a load.
void amdgcn_build_store(amdgcn_builder *builder,
                        amdgcn_value pointer,
                        amdgcn_value value,
                        uint32_t align,
                        amdgcn_flags flags);

// An atomic load. A relaxed one at device scope is what shading languages call coherent.
amdgcn_value amdgcn_build_atomic_load(amdgcn_builder *builder,
                                      amdgcn_type type,
                                      amdgcn_value pointer,
                                      amdgcn_ordering ordering,
                                      amdgcn_scope scope);

// An atomic store.
void amdgcn_build_atomic_store(amdgcn_builder *builder,
                               amdgcn_value pointer,
                               amdgcn_value value,
                               amdgcn_ordering ordering,
                               amdgcn_scope scope);

// An atomic operation, which gives the value that it found.
amdgcn_value amdgcn_build_atomic(amdgcn_builder *builder,
                                 amdgcn_atomic op,
                                 amdgcn_value pointer,
                                 amdgcn_value data,
                                 amdgcn_value compare,
                                 amdgcn_ordering ordering,
                                 amdgcn_scope scope);

// Orders the memory accesses around it.
void amdgcn_build_fence(amdgcn_builder *builder, amdgcn_ordering ordering, amdgcn_scope scope);

// Loads from a constant buffer, at an i32 byte `offset`.
//
// It is a scalar load if the operands are uniform, and neighbouring loads merge. Here and below, `resource` is a
// buffer descriptor: four i32, or any other 16 bytes. One that differs between lanes costs a loop.
amdgcn_value amdgcn_build_load_const(amdgcn_builder *builder,
                                     amdgcn_type type,
                                     amdgcn_value resource,
                                     amdgcn_value offset);

// Fetches vertex `index` as four f32, in the descriptor's format, from `offset` bytes into the vertex.
amdgcn_value amdgcn_build_vs_load_input(amdgcn_builder *builder,
                                        amdgcn_value resource,
                                        uint32_t offset,
                                        amdgcn_value index);

// Stores the first `channels` (1 to 4) elements of `data` in the format `dfmt`, `nfmt`, as transform feedback does.
//
// `vaddr` is the byte offset if `offen`, the index if `idxen`, a vector of index and offset if both, and may be
// `AMDGCN_NONE` if neither. `soffset`, which is uniform and optional, and `inst_offset` are added; the latter need not
// fit in the instruction. `tfe` has no effect on a store.
void amdgcn_build_tbuffer_store(amdgcn_builder *builder,
                                amdgcn_value resource,
                                amdgcn_value data,
                                uint32_t channels,
                                amdgcn_value vaddr,
                                amdgcn_value soffset,
                                uint32_t inst_offset,
                                amdgcn_dfmt dfmt,
                                amdgcn_nfmt nfmt,
                                bool offen,
                                bool idxen,
                                bool glc,
                                bool slc,
                                bool tfe);

// Loads 1 to 4 channels of 16 or 32 bits in the format `dfmt`, `nfmt`.
//
// Here and below, the address is `index` times the stride, plus `offset`, plus the uniform `soffset`. All three are
// optional i32. With an index, even a constant 0, the access is bounds-checked as a structured one.
amdgcn_value amdgcn_build_tbuffer_load(amdgcn_builder *builder,
                                       amdgcn_type type,
                                       amdgcn_value resource,
                                       amdgcn_value index,
                                       amdgcn_value offset,
                                       amdgcn_value soffset,
                                       amdgcn_dfmt dfmt,
                                       amdgcn_nfmt nfmt,
                                       amdgcn_cache cache);

// Loads a scalar or a vector as it lies in memory, or converted from the descriptor's format if `formatted`.
amdgcn_value amdgcn_build_buffer_load(amdgcn_builder *builder,
                                      amdgcn_type type,
                                      amdgcn_value resource,
                                      amdgcn_value index,
                                      amdgcn_value offset,
                                      amdgcn_value soffset,
                                      bool formatted,
                                      amdgcn_cache cache);

// Stores a scalar or a vector as it is, or converted to the descriptor's format if `formatted`.
void amdgcn_build_buffer_store(amdgcn_builder *builder,
                               amdgcn_value resource,
                               amdgcn_value data,
                               amdgcn_value index,
                               amdgcn_value offset,
                               amdgcn_value soffset,
                               bool formatted,
                               amdgcn_cache cache);

// An atomic operation on 32 or 64 bits, which gives the value that it found.
amdgcn_value amdgcn_build_buffer_atomic(amdgcn_builder *builder,
                                        amdgcn_atomic op,
                                        amdgcn_value resource,
                                        amdgcn_value data,
                                        amdgcn_value compare,
                                        amdgcn_value index,
                                        amdgcn_value offset,
                                        amdgcn_value soffset,
                                        amdgcn_cache cache);

// Samples or gathers. The result has an element for each channel, and is a scalar if there is only one.
amdgcn_value amdgcn_build_sample(amdgcn_builder *builder, const amdgcn_sample_args *args, size_t size);

// Loads from an image, stores to it, changes it atomically, or asks about it.
amdgcn_value amdgcn_build_image(amdgcn_builder *builder, const amdgcn_image_args *args, size_t size);

// Projects a direction of three f32 onto a cube, for a vector of the three coordinates that a sample takes.
//
// `layer` is for a cube array, and is an f32 that the caller has rounded and clamped.
amdgcn_value amdgcn_build_cube_coordinates(amdgcn_builder *builder,
                                           amdgcn_value x,
                                           amdgcn_value y,
                                           amdgcn_value z,
                                           amdgcn_value layer);

// Exports up to four values of 32 bits. A channel that is `AMDGCN_NONE`, or past `count`, is not written.
void amdgcn_build_export(amdgcn_builder *builder,
                         uint32_t target,
                         const amdgcn_value *values,
                         size_t count,
                         amdgcn_export_flags flags);

// Interpolates one f32 channel of a pixel shader's input.
//
// `prim_mask` is the SGPR that follows the user's, and `ij` is a pair of barycentrics as the hardware supplies it.
amdgcn_value amdgcn_build_fs_interp(amdgcn_builder *builder,
                                    uint32_t attribute,
                                    uint32_t channel,
                                    amdgcn_value prim_mask,
                                    amdgcn_value ij);

// One f32 channel of a flat input: its value at the first vertex.
amdgcn_value amdgcn_build_fs_constant(amdgcn_builder *builder,
                                      uint32_t attribute,
                                      uint32_t channel,
                                      amdgcn_value prim_mask);

// Ends the pixels where the i1 `keep` is false.
void amdgcn_build_kill_unless(amdgcn_builder *builder, amdgcn_value keep);

// Turns the pixels where `keep` is false into helpers, which write nothing but still serve derivatives.
void amdgcn_build_demote_unless(amdgcn_builder *builder, amdgcn_value keep);

// `s_sendmsg`, with a uniform i32 in M0.
void amdgcn_build_sendmsg(amdgcn_builder *builder, uint32_t message, amdgcn_value m0);

// Waits for the whole workgroup, and makes what it wrote before visible to all of it.
//
// The intrinsic "llvm.amdgcn.s.barrier" only waits.
void amdgcn_build_barrier(amdgcn_builder *builder);

// Orders the LDS accesses around it, for the whole workgroup. Unlike a fence, it does not wait for other memory.
//
// With "llvm.amdgcn.s.barrier" after it, it is a barrier for a group that shares only LDS.
void amdgcn_build_lds_fence(amdgcn_builder *builder);

// Asks for room for the group's `vertices` and `primitives`, which are uniform i32. The group's first wave must do
// this, and no other, before any export. gfx10.1 hangs if the group then exports nothing.
void amdgcn_build_ngg_allocate(amdgcn_builder *builder, amdgcn_value vertices, amdgcn_value primitives);

// Exports the lane's primitive: the numbers in the group of its 1 to 3 vertices, as i32. Where the optional i1
// `is_culled` is true, it is dropped.
void amdgcn_build_export_primitive(amdgcn_builder *builder,
                                   const amdgcn_value *vertices,
                                   size_t count,
                                   amdgcn_value is_culled);

// Hands the pixel shader one of 32 parameters, on any chip. `values` are as for `amdgcn_build_export`. Call it before
// the export of the last position.
//
// From gfx11 on it stores to the attribute ring, and needs the last three operands; earlier chips ignore them. `ring`
// is a buffer with 16 bytes of stride for each parameter, an `index_stride` of 32 and an `element_size` of 16.
// `ring_offset` is the system SGPR that tells the group its place there, and `vertex` the lane's number in the group.
void amdgcn_build_export_parameter(amdgcn_builder *builder,
                                   uint32_t parameter,
                                   const amdgcn_value *values,
                                   size_t count,
                                   amdgcn_value ring,
                                   amdgcn_value ring_offset,
                                   amdgcn_value vertex);

// Takes the group's share of the stream-output buffers, in the order of the draw, from gfx11 on. It adds `sizes`, a
// uniform i32 or a vector of one for each of up to four buffers, to their counters, and gives what those held.
//
// One wave of every group must call it once, with its first four lanes active. It may end the current block.
// `ordered_id` is the low 12 bits of the group-info SGPR. gfx11 has the counters in registers and ignores `state`. On
// gfx12 that is a global pointer to 32 aligned bytes: for each buffer, the id of the next group and then the counter.
amdgcn_value amdgcn_build_streamout_reserve(amdgcn_builder *builder,
                                            amdgcn_value ordered_id,
                                            amdgcn_value state,
                                            amdgcn_value sizes);

// Subtracts `sizes` from the counters again, for what did not fit. Lanes and operands are as for the reservation.
void amdgcn_build_streamout_release(amdgcn_builder *builder, amdgcn_value state, amdgcn_value sizes);

// The lane's number in its wave, as an i32.
amdgcn_value amdgcn_build_lane_id(amdgcn_builder *builder);

// A bit for each active lane where the i1 `condition` is true: an i32 in wave32, and an i64 in wave64.
amdgcn_value amdgcn_build_ballot(amdgcn_builder *builder, amdgcn_value condition);

// How many bits of such a `mask` are set below the lane's own, as an i32.
amdgcn_value amdgcn_build_mbcnt(amdgcn_builder *builder, amdgcn_value mask);

// The value of the first active lane. It is also how to promise that a value is uniform, so that it goes into SGPRs;
// where the compiler knows that already, it costs nothing.
amdgcn_value amdgcn_build_readfirstlane(amdgcn_builder *builder, amdgcn_value value);

// The value of one `lane`, which is a uniform i32.
amdgcn_value amdgcn_build_readlane(amdgcn_builder *builder, amdgcn_value value, amdgcn_value lane);

// The value of an active `lane` that each lane chooses for itself.
//
// Here and below, `value` is a scalar of 1, 8, 16, 32 or 64 bits. Before gfx8, and in wave64 on gfx10, a shuffle
// is a loop over the active lanes, and so ends the current block.
amdgcn_value amdgcn_build_shuffle(amdgcn_builder *builder, amdgcn_value value, amdgcn_value lane);

// Each of the four lanes of a quad takes the value of the lane (0 to 3) that is named for it.
amdgcn_value amdgcn_build_quad_swizzle(amdgcn_builder *builder,
                                       amdgcn_value value,
                                       uint32_t lane0,
                                       uint32_t lane1,
                                       uint32_t lane2,
                                       uint32_t lane3);

// The derivative of a float across the screen. It turns whole-quad mode on for what `value` is made from.
amdgcn_value amdgcn_build_derivative(amdgcn_builder *builder, amdgcn_derivative kind, amdgcn_value value);

// Combines the active lanes of each `cluster`: a power of two of neighbouring lanes, or the whole wave for 0.
amdgcn_value amdgcn_build_reduce(amdgcn_builder *builder, amdgcn_combine op, amdgcn_value value, uint32_t cluster);

// Combines the active lanes below each lane, and the lane itself if `inclusive`. No lanes give the identity of `op`.
amdgcn_value amdgcn_build_scan(amdgcn_builder *builder, amdgcn_combine op, amdgcn_value value, bool inclusive);

// Loads a 16 x 16 matrix of `element`s, from gfx11 on. The strides count elements: a matrix that lies row by row has
// a `row_stride` of at least 16 and a `column_stride` of 1.
//
// Here and below, all lanes must be active, and `pointer` must be uniform. A matrix is a vector with the lane's share
// of the elements, so an operation on vectors is one on each element.
amdgcn_value amdgcn_build_matrix_load(amdgcn_builder *builder,
                                      amdgcn_matrix role,
                                      amdgcn_type element,
                                      amdgcn_value pointer,
                                      uint32_t row_stride,
                                      uint32_t column_stride);

// The vector in which a lane holds its share of a matrix of `element`s, in the function that is being built.
amdgcn_type amdgcn_matrix_type(amdgcn_builder *builder, amdgcn_matrix role, amdgcn_type element);

// Stores a `sum`.
void amdgcn_build_matrix_store(amdgcn_builder *builder,
                               amdgcn_value pointer,
                               amdgcn_value sum,
                               uint32_t row_stride,
                               uint32_t column_stride);

// The matrix `left * right + sum`.
amdgcn_value amdgcn_build_matrix_multiply_add(amdgcn_builder *builder,
                                              amdgcn_value left,
                                              amdgcn_value right,
                                              amdgcn_value sum,
                                              amdgcn_product_flags flags);

// Makes a compiler.
amdgcn_compiler *amdgcn_compiler_create(const amdgcn_chip *chip, amdgcn_error *error);

// Frees a compiler.
void amdgcn_compiler_destroy(amdgcn_compiler *compiler);

// Turns a switch on or off for the compiles that follow.
amdgcn_status amdgcn_compiler_set_option(amdgcn_compiler *compiler, amdgcn_option option, bool on, amdgcn_error *error);

// Ends the function that is being built, and compiles the builder's module. Both objects must be for the same chip.
//
// Returns null on an error, which may be one that stuck to the builder. The builder keeps its module.
amdgcn_result *amdgcn_compile(amdgcn_compiler *compiler, amdgcn_builder *builder, amdgcn_error *error);

// Compiles `length` bytes of LLVM IR text, which needs no final NUL. Returns null on an error.
amdgcn_result *amdgcn_compile_text(amdgcn_compiler *compiler, const char *text, size_t length, amdgcn_error *error);

// Frees a result, and all that its functions returned.
void amdgcn_result_destroy(amdgcn_result *result);

// The machine code, followed by any constant data, to be loaded at a multiple of 256 bytes.
//
// A shader is ready to run unless it has relocations for LDS or external symbols. Shader parts can be pasted end to
// end. For the instruction prefetch, the driver must keep 192 bytes after the last cache line of code mapped on gfx10,
// and 384 from gfx11 on.
const void *amdgcn_result_code(const amdgcn_result *result, size_t *size);

// The relocatable ELF object, as Mesa's loader and ld.lld take it.
const void *amdgcn_result_elf(const amdgcn_result *result, size_t *size);

// The code object that an HSA runtime loads, for kernels of `AMDGCN_ABI_HSA`.
const void *amdgcn_result_hsaco(const amdgcn_result *result, size_t *size, amdgcn_error *error);

// The assembly listing, or null if `AMDGCN_OPTION_LISTING` was off.
const char *amdgcn_result_listing(const amdgcn_result *result);

// How many shaders and kernels there are. They are numbered in the order in which they were begun.
uint32_t amdgcn_result_entry_count(const amdgcn_result *result);

// Fills in `config` for one entry point.
amdgcn_status amdgcn_result_get_config(const amdgcn_result *result,
                                       uint32_t index,
                                       amdgcn_config *config,
                                       size_t size,
                                       amdgcn_error *error);

// Fills in `statistics` for one entry point.
amdgcn_status amdgcn_result_get_statistics(const amdgcn_result *result,
                                           uint32_t index,
                                           amdgcn_statistics *statistics,
                                           size_t size,
                                           amdgcn_error *error);

// How many words of code depend on a symbol.
uint32_t amdgcn_result_relocation_count(const amdgcn_result *result);

// Fills in `relocation` for one of those words.
amdgcn_status amdgcn_result_get_relocation(const amdgcn_result *result,
                                           uint32_t index,
                                           amdgcn_relocation *relocation,
                                           size_t size,
                                           amdgcn_error *error);

// Copies `amdgcn_result_code` to `destination`, which has room for `size` bytes, and applies every relocation for code
// that will run at the GPU address `address`. `symbols` must have each LDS and external symbol, and may have others.
//
// `destination` is never read, so it may be write-combined memory.
amdgcn_status amdgcn_result_relocate(const amdgcn_result *result,
                                     void *destination,
                                     size_t size,
                                     uint64_t address,
                                     const amdgcn_symbol_value *symbols,
                                     size_t count,
                                     amdgcn_error *error);

// Makes the four words of a buffer descriptor.
amdgcn_status amdgcn_buffer_encode(const amdgcn_chip *chip,
                                   const amdgcn_buffer_descriptor *buffer,
                                   size_t size,
                                   uint32_t *words,
                                   amdgcn_error *error);

// Makes the eight words of an image descriptor.
amdgcn_status amdgcn_image_encode(const amdgcn_chip *chip,
                                  const amdgcn_image_descriptor *image,
                                  size_t size,
                                  uint32_t *words,
                                  amdgcn_error *error);

// Makes the four words of a sampler descriptor.
amdgcn_status amdgcn_sampler_encode(const amdgcn_chip *chip,
                                    const amdgcn_sampler_descriptor *sampler,
                                    size_t size,
                                    uint32_t *words,
                                    amdgcn_error *error);

// Reads four words back, for debugging. Bits that the struct has no field for are ignored.
amdgcn_status amdgcn_buffer_decode(const amdgcn_chip *chip,
                                   const uint32_t *words,
                                   amdgcn_buffer_descriptor *buffer,
                                   size_t size,
                                   amdgcn_error *error);

// The same for the eight words of an image. Before gfx9 they do not say how many levels the whole image has.
amdgcn_status amdgcn_image_decode(const amdgcn_chip *chip,
                                  const uint32_t *words,
                                  amdgcn_image_descriptor *image,
                                  size_t size,
                                  amdgcn_error *error);

// The same for the four words of a sampler.
amdgcn_status amdgcn_sampler_decode(const amdgcn_chip *chip,
                                    const uint32_t *words,
                                    amdgcn_sampler_descriptor *sampler,
                                    size_t size,
                                    amdgcn_error *error);

// Makes an empty layout.
amdgcn_layout *amdgcn_layout_create(const amdgcn_chip *chip, amdgcn_stage stage, amdgcn_error *error);

// Frees a layout. Builders that took their arguments from it do not need it any more.
void amdgcn_layout_destroy(amdgcn_layout *layout);

// Adds an input. Returns its first register, or -1 with the layout unchanged.
int32_t amdgcn_layout_add(amdgcn_layout *layout, const char *name, amdgcn_sgpr_kind kind, amdgcn_error *error);

// The first register of an input, or -1 if there is none of that name.
int32_t amdgcn_layout_find(const amdgcn_layout *layout, const char *name);

// The register that the first word of user data lands in: 8 in a merged stage, and otherwise 0.
uint32_t amdgcn_layout_first_user_sgpr(const amdgcn_layout *layout);

// The words of user data, gaps included. That is the `USER_SGPR` field of RSRC2.
uint32_t amdgcn_layout_user_sgprs(const amdgcn_layout *layout);

// What stands for a descriptor on a VLIW chip (R600 to Cayman): the number of a resource, a sampler or a stream buffer.
//
// `amdgcn_build_load_const` reads constant buffer `slot` at a constant offset, and resource `slot` at any other. A
// vertex shader's store at a constant offset writes its vertex to buffer `slot % 4` of stream `slot / 4`.
amdgcn_value amdgcn_slot(amdgcn_builder *builder, uint32_t slot);

// Makes the eight words of a buffer resource of a VLIW chip. Before Evergreen only the first seven are used.
amdgcn_status amdgcn_r600_buffer_encode(const amdgcn_chip *chip,
                                        const amdgcn_buffer_descriptor *buffer,
                                        size_t size,
                                        uint32_t *words,
                                        amdgcn_error *error);

// The same for an image. `mip_address` is that of level 1, or 0 if there is none. `tiling` is the array mode, and the
// pitch must be a multiple of 8.
amdgcn_status amdgcn_r600_image_encode(const amdgcn_chip *chip,
                                       const amdgcn_image_descriptor *image,
                                       size_t size,
                                       uint64_t mip_address,
                                       uint32_t *words,
                                       amdgcn_error *error);

// Makes the three words of a sampler of a VLIW chip.
amdgcn_status amdgcn_r600_sampler_encode(const amdgcn_chip *chip,
                                         const amdgcn_sampler_descriptor *sampler,
                                         size_t size,
                                         uint32_t *words,
                                         amdgcn_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* AMDGCN_H */
