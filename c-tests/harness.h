// What the tests share: a chip, a builder, a compiler, and the emulator as the GPU.
//
// A test program defines `cases`, and is run as `PROGRAM CHIP WAVE_SIZE`; add `CASE` for only that one.
// Each case starts with an empty builder and an empty GPU, on a thread of its own with a 256 KB stack.
// One that fails prints its module and its listing, and the others still run.

#ifndef HARNESS_H
#define HARNESS_H

#include <amdgcn-sim.h>
#include <amdgcn.h>
#include <string.h>

struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(function) {#function, function}

// Ends with a null name.
extern const struct test_case cases[];

extern const amdgcn_chip *chip;
extern amdgcn_chip_info chip_info;
extern uint32_t wave_size;
extern amdgcn_builder *b;
extern amdgcn_compiler *compiler;
extern amdgcn_sim *gpu;
extern amdgcn_error error;

// Of the last compile. The harness destroys it.
extern amdgcn_result *result;
extern amdgcn_config config;

enum { MAX_LANES = 64, CODE_ADDRESS = 0x40000 };

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define V2F32 AMDGCN_VECTOR(AMDGCN_F32, 2)
#define V4F32 AMDGCN_VECTOR(AMDGCN_F32, 4)
#define V2I32 AMDGCN_VECTOR(AMDGCN_I32, 2)
#define V4I32 AMDGCN_VECTOR(AMDGCN_I32, 4)

#define I32(value) amdgcn_const_i32(b, value)
#define F32(value) amdgcn_const_f32(b, value)
#define OP1(op, x) amdgcn_build_op1(b, AMDGCN_OP_##op, x)
#define OP2(op, x, y) amdgcn_build_op2(b, AMDGCN_OP_##op, x, y)
#define OP3(op, x, y, z) amdgcn_build_op3(b, AMDGCN_OP_##op, x, y, z)
#define ICMP(predicate, x, y) amdgcn_build_icmp(b, AMDGCN_ICMP_##predicate, x, y)
#define FCMP(predicate, x, y) amdgcn_build_fcmp(b, AMDGCN_FCMP_##predicate, x, y)
#define CAST(cast, value, type) amdgcn_build_cast(b, AMDGCN_CAST_##cast, value, type)
#define ELEMENT(value, index) amdgcn_build_extract(b, value, index)

// Ends the case.
void fail(const char *file, int line, const char *format, ...) __attribute__((noreturn, format(printf, 3, 4)));

#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)
#define CHECK_OK(call) CHECK_THAT((call) == AMDGCN_STATUS_OK, "%s", error.message)

// Compares two arrays of the same size, a dword at a time.
#define CHECK_SAME(found, expected) check_same(__FILE__, __LINE__, found, expected, sizeof(found), sizeof(expected))
void check_same(const char *file, int line, const void *found, const void *expected, size_t size, size_t expected_size);

uint32_t bits_of(float value);
float float_of(uint32_t bits);
uint64_t all_lanes(void);

// If the chip lacks a feature that the builder was asked for, checks that the error names the chip and the way forward.
bool is_refused(bool has_feature, const char *way_forward);

// The stage that exports positions.
amdgcn_stage vertex_stage(void);

// Empties the builder and the GPU, for a case that runs several shaders.
void start_over(void);

// Compiles the builder's module into `result` and `config`.
void compile(void);

// Loads code at CODE_ADDRESS, to be run with `config`.
void load_code(const void *code, size_t size, amdgcn_sim_stage stage);
void compile_and_load(amdgcn_sim_stage stage);

// Shows the GPU some memory, as a region of its own, and returns its address. Null gives undefined bytes.
uint64_t map(void *host, size_t size);

// Maps zeroed memory for an image, and makes its descriptor. There is one image at a time.
void map_image(amdgcn_image_descriptor image, uint32_t words[8]);

// Where the host finds a texel of that image.
void *texel_at(const uint32_t words[8], uint32_t x, uint32_t y, uint32_t layer, uint32_t level, uint32_t sample);

void encode_buffer(amdgcn_buffer_descriptor buffer, uint32_t words[4]);

// Maps memory as a raw buffer.
void map_buffer(void *host, size_t size, uint32_t words[4]);

// Maps a table of descriptors, and writes its address.
void map_pointer(void *host, size_t size, uint32_t words[2]);

// Adds a wave, with its SGPRs from s0 on. v0 counts up from `first_id`.
void add_wave(uint64_t exec, const uint32_t *sgprs, size_t count, uint32_t first_id);

void run(void);

// The export that went to a target. It lasts until the next call.
const amdgcn_sim_export *exported(uint32_t target);

// One channel of an export, which must be defined.
uint32_t channel_of(const amdgcn_sim_export *export, uint32_t channel, uint32_t lane);

// A compute shader that has two buffers in s[0:3] and s[4:7], and its lane's number in v0.
struct compute {
    amdgcn_value input, output, id;
};

struct compute begin_compute(void);

// Both buffers are arrays with `slots` dwords for each lane.
amdgcn_value load_slot(struct compute shader, amdgcn_type type, uint32_t slot, uint32_t slots);
void store_slot(struct compute shader, amdgcn_value value, uint32_t slot, uint32_t slots);

// Ends the shader, and runs one wave of it.
void run_compute(uint64_t exec, void *input, size_t input_size, void *output, size_t output_size);

#endif
