// libamdgcn-sim: a strict emulator for AMD GPUs from R600 to RDNA4, for test suites.
//
// Create a simulator, load code, map memory, add waves and set their registers, run, and read the results.
// The first error sticks: every later call that would change the simulator returns it, so one check after
// amdgcn_sim_run is enough, and what is only read can still be read. No call aborts, unwinds or prints.
// A simulator serves one thread at a time. Pointers that are not null must be valid for the sizes given.

#ifndef AMDGCN_SIM_H
#define AMDGCN_SIM_H

// Made by cbindgen from crates/sim/src/capi. Do not edit.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The outcome of a call. From 3 on, it is the rule that the code broke.
typedef enum amdgcn_sim_status {
  AMDGCN_SIM_OK = 0,
  // A wrong argument or order of calls, or a malformed object or descriptor.
  AMDGCN_SIM_INVALID = 1,
  // A bug in the emulator.
  AMDGCN_SIM_INTERNAL = 2,
  // Valid, but not emulated.
  AMDGCN_SIM_UNSUPPORTED = 3,
  AMDGCN_SIM_MISSING_WAIT = 4,
  AMDGCN_SIM_HAZARD = 5,
  AMDGCN_SIM_REGISTER_COUNT = 6,
  AMDGCN_SIM_STRAY_ADDRESS = 7,
  AMDGCN_SIM_ILLEGAL_INSTRUCTION = 8,
  AMDGCN_SIM_MISSING_EXPORT = 9,
  // An address, a branch or a descriptor depends on something never written.
  AMDGCN_SIM_UNDEFINED = 10,
  AMDGCN_SIM_STEP_LIMIT = 11,
  AMDGCN_SIM_TRAP = 12,
  // On a VLIW chip, the stack outgrew its declared size, or its pushes and pops do not match.
  AMDGCN_SIM_STACK = 13,
} amdgcn_sim_status;

// How a wave must end.
typedef enum amdgcn_sim_stage {
  // With s_endpgm; if it exports a position, one such export is marked done. For compute, LS, HS, ES, GS and NGG.
  AMDGCN_SIM_STAGE_GENERAL = 0,
  // Every wave exports a position that is marked done; on a VLIW chip, a parameter too.
  AMDGCN_SIM_STAGE_VERTEX = 1,
  // The last export is marked done, and one has the valid mask. From gfx10 on there may be none.
  AMDGCN_SIM_STAGE_PIXEL = 2,
  // A pixel shader that can discard, and so always needs its export.
  AMDGCN_SIM_STAGE_PIXEL_DISCARDING = 3,
  // A prolog or a main part, which may run into the end of its code.
  AMDGCN_SIM_STAGE_PART = 4,
} amdgcn_sim_stage;

typedef enum amdgcn_sim_flags {
  // The code is not libamdgcn's: rules on which LLVM and ACO disagree give warnings.
  AMDGCN_SIM_FOREIGN_CODE = 1,
} amdgcn_sim_flags;

typedef enum amdgcn_sim_wave_state {
  AMDGCN_SIM_WAVE_RUNNING = 0,
  AMDGCN_SIM_WAVE_AT_BARRIER = 1,
  // By s_endpgm.
  AMDGCN_SIM_WAVE_ENDED = 2,
  // A shader part ran into the end of its code.
  AMDGCN_SIM_WAVE_FELL_THROUGH = 3,
} amdgcn_sim_wave_state;

// One chip with its memory, one program, and one group of waves.
typedef struct amdgcn_sim amdgcn_sim;

typedef struct amdgcn_sim_wave {
  // The GPU address of the next instruction.
  uint64_t pc;
  uint64_t exec;
  // An amdgcn_sim_wave_state.
  uint32_t state;
} amdgcn_sim_wave;

typedef struct amdgcn_sim_word {
  uint32_t bits;
  // A one for each bit that stems from something never written.
  uint32_t undefined;
} amdgcn_sim_word;

// One exp instruction, or one register of a VLIW chip's export.
typedef struct amdgcn_sim_export {
  // In bytes from the start of the code.
  uint64_t instruction;
  // EXEC.
  uint64_t lanes;
  uint32_t wave;
  // 0 to 7 are colours, 8 is depth, 9 is null, 12 to 16 are positions, 20 is the primitive, 32 to 63 are parameters.
  uint32_t target;
  // A bit for each channel; when compressed, two for each register.
  uint32_t enabled;
  bool done;
  bool compressed;
  bool valid_mask;
  // By register and lane. A compressed export has two registers, of two halves each.
  struct amdgcn_sim_word values[4][64];
} amdgcn_sim_export;

// One s_sendmsg instruction.
typedef struct amdgcn_sim_message {
  // In bytes from the start of the code.
  uint64_t instruction;
  // EXEC.
  uint64_t lanes;
  uint32_t wave;
  // The instruction's immediate.
  uint32_t message;
  struct amdgcn_sim_word m0;
} amdgcn_sim_message;

// Zero it, then set `size` and what you need.
typedef struct amdgcn_sim_config {
  // sizeof(amdgcn_sim_config).
  uint32_t size;
  // 32 or 64. An HSA kernel's descriptor overrides it, and a VLIW chip has its own 16, 32 or 64.
  uint32_t wave_size;
  // An amdgcn_sim_stage.
  uint32_t stage;
  // Any amdgcn_sim_flags.
  uint32_t flags;
  // The register counts and float modes; for a VLIW chip, SQ_PGM_RESOURCES. An ELF object brings its own.
  uint32_t rsrc1;
  // Bytes of LDS. For an ELF object, at least what it asks for.
  uint32_t lds_size;
  // For raw code that is followed by data or padding, the bytes of the code alone; else 0.
  uint64_t code_size;
  // The most instructions that all waves together may run; 0 for 100 million.
  uint64_t step_limit;
} amdgcn_sim_config;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Never returns null. `chip` is LLVM's name or Mesa's; an unknown one becomes the simulator's error.
struct amdgcn_sim *amdgcn_sim_create(const char *chip);

// Accepts null.
void amdgcn_sim_destroy(struct amdgcn_sim *sim);

// The first error, or AMDGCN_SIM_OK.
enum amdgcn_sim_status amdgcn_sim_get_status(const struct amdgcn_sim *sim);

// The first error's text, which names the call, the rule and the instruction; "" if there is none. It lasts as long
// as the simulator.
const char *amdgcn_sim_get_error(const struct amdgcn_sim *sim);

// Runs the waves in index order, each until it ends or meets a barrier, until all have ended.
enum amdgcn_sim_status amdgcn_sim_run(struct amdgcn_sim *sim);

// Runs one instruction of the wave whose turn it is; on a VLIW chip, a bundle or a fetch clause counts as one.
// Does nothing once all have ended.
enum amdgcn_sim_status amdgcn_sim_step(struct amdgcn_sim *sim);

// Whether a wave has yet to end, and no error has occurred: the condition for a loop of amdgcn_sim_step.
bool amdgcn_sim_is_running(const struct amdgcn_sim *sim);

// The instructions run so far.
uint64_t amdgcn_sim_get_step_count(const struct amdgcn_sim *sim);

enum amdgcn_sim_status amdgcn_sim_get_wave(struct amdgcn_sim *sim, uint32_t wave, struct amdgcn_sim_wave *out);

// `number` is an operand code, as for amdgcn_sim_set_sgprs. A register that the wave lacks reads as undefined.
enum amdgcn_sim_status amdgcn_sim_get_sgpr(struct amdgcn_sim *sim,
                                           uint32_t wave,
                                           uint32_t number,
                                           struct amdgcn_sim_word *out);

// A register or a lane that the wave lacks reads as undefined.
enum amdgcn_sim_status amdgcn_sim_get_vgpr(struct amdgcn_sim *sim,
                                           uint32_t wave,
                                           uint32_t number,
                                           uint32_t lane,
                                           struct amdgcn_sim_word *out);

// The dword at a GPU address, with what is undefined in it.
enum amdgcn_sim_status amdgcn_sim_get_memory(struct amdgcn_sim *sim, uint64_t address, struct amdgcn_sim_word *out);

// The dword at a byte offset in LDS.
enum amdgcn_sim_status amdgcn_sim_get_lds(struct amdgcn_sim *sim, uint32_t offset, struct amdgcn_sim_word *out);

size_t amdgcn_sim_get_export_count(const struct amdgcn_sim *sim);

// Exports are in the order in which they ran, as are messages.
enum amdgcn_sim_status amdgcn_sim_get_export(struct amdgcn_sim *sim, size_t index, struct amdgcn_sim_export *out);

size_t amdgcn_sim_get_message_count(const struct amdgcn_sim *sim);

enum amdgcn_sim_status amdgcn_sim_get_message(struct amdgcn_sim *sim, size_t index, struct amdgcn_sim_message *out);

// A warning about foreign code, or null past the last one. It lasts as long as the simulator.
const char *amdgcn_sim_get_warning(const struct amdgcn_sim *sim, size_t index);

// Copies raw code, with any data after it, to the GPU address `address`, a multiple of 256. Waves start there.
enum amdgcn_sim_status amdgcn_sim_load_code(struct amdgcn_sim *sim,
                                            uint64_t address,
                                            const void *bytes,
                                            size_t size,
                                            const struct amdgcn_sim_config *config);

// Gives a value to a symbol, such as SCRATCH_RSRC_DWORD0, that an object loaded later leaves undefined.
enum amdgcn_sim_status amdgcn_sim_define_symbol(struct amdgcn_sim *sim, const char *name, uint64_t value);

// Loads and relocates an ELF object at `address`, a multiple of 256. Waves start at the function `entry`, or at the
// first if that is null.
enum amdgcn_sim_status amdgcn_sim_load_elf(struct amdgcn_sim *sim,
                                           uint64_t address,
                                           const void *bytes,
                                           size_t size,
                                           const char *entry,
                                           const struct amdgcn_sim_config *config);

// Makes `size` bytes of the caller's memory, at most 1 GiB, appear at the GPU address `address`. Runs read and write
// them in place, so they must stay valid until the last run. If `host` is null the simulator supplies the bytes, and
// they start undefined, as suits scratch. Regions must not overlap, and an access that leaves its region is an error.
enum amdgcn_sim_status amdgcn_sim_map(struct amdgcn_sim *sim, uint64_t address, void *host, size_t size);

// Gives the GPU address of a texel of the image that the eight words of `descriptor` describe. Images are linear
// whatever their tiling mode. `z` is the slice of a 3D image, or else the layer, with six to a cube; it and `level`
// count from the start of the resource. Before Evergreen the descriptor has seven words.
enum amdgcn_sim_status amdgcn_sim_locate_texel(struct amdgcn_sim *sim,
                                               const uint32_t *descriptor,
                                               uint32_t x,
                                               uint32_t y,
                                               uint32_t z,
                                               uint32_t level,
                                               uint32_t sample,
                                               uint64_t *out);

// Adds a wave, up to 32 of them; they are numbered from 0. Its EXEC is set, and all else is undefined. In a VLIW
// chip's pixel shader, the other lanes of its quads run as helpers.
enum amdgcn_sim_status amdgcn_sim_add_wave(struct amdgcn_sim *sim, uint64_t exec);

// Sets `count` SGPRs from `first` on. Numbers are the operand codes of gfx10, on every chip: 106 is VCC, 108 is
// TTMP0, 124 is M0 and 126 is EXEC.
enum amdgcn_sim_status amdgcn_sim_set_sgprs(struct amdgcn_sim *sim,
                                            uint32_t wave,
                                            uint32_t first,
                                            const uint32_t *values,
                                            size_t count);

// Sets the address of a wave's scratch memory, as the hardware does from gfx11 on. The caller maps the memory.
enum amdgcn_sim_status amdgcn_sim_set_scratch(struct amdgcn_sim *sim, uint32_t wave, uint64_t address);

// Sets the first `count` lanes of a VGPR. On a VLIW chip, `number` is four times the register plus the channel.
enum amdgcn_sim_status amdgcn_sim_set_vgpr(struct amdgcn_sim *sim,
                                           uint32_t wave,
                                           uint32_t number,
                                           const uint32_t *lanes,
                                           size_t count);

// Sets `count` dwords of LDS from the byte `offset` on.
enum amdgcn_sim_status amdgcn_sim_set_lds(struct amdgcn_sim *sim,
                                          uint32_t offset,
                                          const uint32_t *values,
                                          size_t count);

// Sets one channel of an interpolation attribute from its values at a triangle's three vertices. Primitives count
// from 0 in each wave, and the upper half of M0 says where each next one begins.
enum amdgcn_sim_status amdgcn_sim_set_attribute(struct amdgcn_sim *sim,
                                                uint32_t primitive,
                                                uint32_t attribute,
                                                uint32_t channel,
                                                float v0,
                                                float v1,
                                                float v2);

// The same from the words that the hardware keeps, for flat integers and pairs of f16: the first vertex's value, and
// the other two's differences from it.
enum amdgcn_sim_status amdgcn_sim_set_attribute_words(struct amdgcn_sim *sim,
                                                      uint32_t primitive,
                                                      uint32_t attribute,
                                                      uint32_t channel,
                                                      uint32_t p0,
                                                      uint32_t p10,
                                                      uint32_t p20);

// On a VLIW chip, binds one of the 16 constant buffers that ALU clauses lock. `address` is a multiple of 256. A
// constant past `size` reads as 0.
enum amdgcn_sim_status amdgcn_sim_bind_constants(struct amdgcn_sim *sim,
                                                 uint32_t slot,
                                                 uint64_t address,
                                                 uint32_t size);

// On a VLIW chip, binds a buffer or a texture to the number that fetches name, from 0 to 175. `count` is 7 before
// Evergreen, and 8 from it on.
enum amdgcn_sim_status amdgcn_sim_bind_resource(struct amdgcn_sim *sim,
                                                uint32_t slot,
                                                const uint32_t *words,
                                                size_t count);

// On a VLIW chip, binds the three words of one of the 18 samplers.
enum amdgcn_sim_status amdgcn_sim_bind_sampler(struct amdgcn_sim *sim, uint32_t slot, const uint32_t *words);

// On a VLIW chip, binds a stream-output buffer. `slot` is four times the stream, plus the buffer. The lanes of all
// waves are its vertices, in order and `stride` bytes apart; one that does not fit whole is dropped.
enum amdgcn_sim_status amdgcn_sim_bind_stream(struct amdgcn_sim *sim,
                                              uint32_t slot,
                                              uint64_t address,
                                              uint32_t size,
                                              uint32_t stride);

// On a VLIW chip, binds one of the 12 random access targets to a buffer of words. Atomics leave the words that they
// found at `return_address`.
enum amdgcn_sim_status amdgcn_sim_bind_target(struct amdgcn_sim *sim,
                                              uint32_t slot,
                                              uint64_t address,
                                              uint64_t size,
                                              uint64_t return_address);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* AMDGCN_SIM_H */
