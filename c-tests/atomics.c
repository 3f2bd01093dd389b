// Every integer atomic, in 32 and 64 bits, on an image, a buffer, global memory and LDS.

#include "harness.h"

enum place { IMAGE, BUFFER, GLOBAL, LDS };

enum { OPERATIONS = AMDGCN_ATOMIC_DEC + 1 };

// A row of the image for each operation, and a texel for each lane.
static union cells {
    uint32_t narrow[OPERATIONS][MAX_LANES];
    uint64_t wide[OPERATIONS][MAX_LANES];
} cells, found, expected_cells, expected_found;

static struct {
    uint32_t image[8], buffer[4], pointer[2], unused[2];
} resources;

static uint64_t apply(amdgcn_atomic op, int64_t old, int64_t data, int64_t compare)
{
    uint64_t unsigned_old = old, unsigned_data = data;
    switch (op) {
    case AMDGCN_ATOMIC_SWAP: return data;
    case AMDGCN_ATOMIC_CMPSWAP: return old == compare ? data : old;
    case AMDGCN_ATOMIC_ADD: return old + data;
    case AMDGCN_ATOMIC_SUB: return old - data;
    case AMDGCN_ATOMIC_SMIN: return old < data ? old : data;
    case AMDGCN_ATOMIC_UMIN: return unsigned_old < unsigned_data ? old : data;
    case AMDGCN_ATOMIC_SMAX: return old > data ? old : data;
    case AMDGCN_ATOMIC_UMAX: return unsigned_old > unsigned_data ? old : data;
    case AMDGCN_ATOMIC_AND: return old & data;
    case AMDGCN_ATOMIC_OR: return old | data;
    case AMDGCN_ATOMIC_XOR: return old ^ data;
    case AMDGCN_ATOMIC_INC: return unsigned_old >= unsigned_data ? 0 : old + 1;
    default: return old == 0 || unsigned_old > unsigned_data ? data : old - 1;
    }
}

static void put(union cells *array, uint32_t size, uint32_t op, uint32_t lane, uint64_t value)
{
    if (size == 8)
        array->wide[op][lane] = value;
    else
        array->narrow[op][lane] = value;
}

static amdgcn_value build_atomic(enum place place, struct compute shader, amdgcn_atomic op, amdgcn_value offset,
                                 amdgcn_value data, amdgcn_value compare)
{
    if (place == IMAGE) {
        const amdgcn_image_args args = {
            .op = AMDGCN_IMAGE_OP_ATOMIC, .atomic = op, .dimension = AMDGCN_DIM_2D, .data = data, .compare = compare,
            .image = amdgcn_build_load_const(b, AMDGCN_VECTOR(AMDGCN_I32, 8), shader.input, I32(0)),
            .coordinates = {shader.id, I32(op)}};
        return amdgcn_build_image(b, &args, sizeof args);
    }
    if (place == BUFFER) {
        amdgcn_value buffer = amdgcn_build_load_const(b, V4I32, shader.input, I32(sizeof resources.image));
        return amdgcn_build_buffer_atomic(b, op, buffer, data, compare, AMDGCN_NONE, offset, AMDGCN_NONE, 0);
    }
    amdgcn_value address = amdgcn_build_load_const(b, V2I32, shader.input, I32(12 * 4));
    amdgcn_value base = CAST(INTTOPTR, CAST(BITCAST, address, AMDGCN_I64), AMDGCN_PTR_GLOBAL);
    amdgcn_value cell = amdgcn_build_gep(b, AMDGCN_I8, base, offset);
    if (place == GLOBAL)
        return amdgcn_build_atomic(b, op, cell, data, compare, AMDGCN_ORDERING_RELAXED, AMDGCN_SCOPE_DEVICE);

    // The cell goes to LDS and back.
    amdgcn_type type = amdgcn_type_of(b, data);
    amdgcn_value lds = amdgcn_add_data(b, AMDGCN_PTR_LDS, NULL, 8 * MAX_LANES, 8);
    amdgcn_value copy = amdgcn_build_gep(b, type, lds, shader.id);
    amdgcn_build_store(b, copy, amdgcn_build_load(b, type, cell, 0, 0), 0, 0);
    amdgcn_value old = amdgcn_build_atomic(b, op, copy, data, compare, AMDGCN_ORDERING_RELAXED, AMDGCN_SCOPE_WORKGROUP);
    amdgcn_build_store(b, cell, amdgcn_build_load(b, type, copy, 0, 0), 0, 0);
    return old;
}

static void check_atomics(enum place place, uint32_t size)
{
    enum { COMPARE = 2, DATA_BELOW_LANE = 9 };
    start_over();
    cells = found = expected_cells = expected_found = (union cells){.wide = {{0}}};
    uint64_t address = map(&cells, sizeof cells);
    const amdgcn_image_descriptor image = {.address = address, .dimension = AMDGCN_DIM_2D, .width = MAX_LANES,
                                           .height = OPERATIONS, .number_format = AMDGCN_NFMT_UINT,
                                           .data_format = size == 8 ? AMDGCN_DFMT_32_32 : AMDGCN_DFMT_32};
    CHECK_OK(amdgcn_image_encode(chip, &image, sizeof image, resources.image, &error));
    encode_buffer((amdgcn_buffer_descriptor){.address = address, .records = sizeof cells}, resources.buffer);
    memcpy(resources.pointer, &address, sizeof address);

    struct compute shader = begin_compute();
    amdgcn_type type = AMDGCN_INT(8 * size);
    amdgcn_value data = CAST(SEXT, OP2(SUB, shader.id, I32(DATA_BELOW_LANE)), type);
    for (uint32_t op = 0; op < OPERATIONS; op++) {
        amdgcn_value offset = OP2(MUL, OP2(ADD, shader.id, I32(op * MAX_LANES)), I32(size));
        amdgcn_value compare = op == AMDGCN_ATOMIC_CMPSWAP ? amdgcn_const_bits(b, type, COMPARE) : AMDGCN_NONE;
        amdgcn_value old = build_atomic(place, shader, op, offset, data, compare);
        amdgcn_build_buffer_store(b, shader.output, old, AMDGCN_NONE, offset, AMDGCN_NONE, false, 0);
        for (int32_t lane = 0; lane < (int32_t)wave_size; lane++) {
            int64_t before = lane % 7 - 2;
            put(&cells, size, op, lane, before);
            put(&expected_found, size, op, lane, before);
            put(&expected_cells, size, op, lane, apply(op, before, lane - DATA_BELOW_LANE, COMPARE));
        }
    }
    run_compute(all_lanes(), &resources, sizeof resources, &found, sizeof found);
    CHECK_SAME(found.wide, expected_found.wide);
    CHECK_SAME(cells.wide, expected_cells.wide);
}

static void on_an_image(void)
{
    check_atomics(IMAGE, 4);
    check_atomics(IMAGE, 8);
}

static void on_a_buffer(void)
{
    check_atomics(BUFFER, 4);
    check_atomics(BUFFER, 8);
}

static void on_global_memory(void)
{
    check_atomics(GLOBAL, 4);
    check_atomics(GLOBAL, 8);
}

static void on_lds(void)
{
    check_atomics(LDS, 4);
    check_atomics(LDS, 8);
}

const struct test_case cases[] = {CASE(on_an_image), CASE(on_a_buffer), CASE(on_global_memory), CASE(on_lds), {0}};
