// Matrix products against the host's, with the same calls for every chip's layout.

#include "harness.h"

enum { SIDE = 16, PITCH = 20 };

// Small integers, which every type holds exactly, with no symmetry that would hide a row taken for a column.
static int32_t left_at(uint32_t row, uint32_t k)
{
    return (int32_t)((row * 7 + k * 3 + row * k) % 23) - 11;
}

static int32_t right_at(uint32_t k, uint32_t column)
{
    return (k * k + column * 5 + 1) % 19 + 120 * (k == column);
}

static int32_t sum_at(uint32_t row, uint32_t column)
{
    return 1000 * row - column;
}

static uint32_t bits_as(amdgcn_type type, int32_t value)
{
    uint32_t single = bits_of(value);
    if (type == AMDGCN_F16 && value != 0)
        return (single >> 16 & 0x8000) | (((single & 0x7fffffff) >> 13) - ((127 - 15) << 10));
    return type == AMDGCN_BF16 ? single >> 16 : type == AMDGCN_F32 ? single : (uint32_t)value;
}

// The left factor lies row by row, the right column by column, and the sums have a pitch.
static void multiply(amdgcn_type factor, amdgcn_type total, amdgcn_product_flags flags, bool has_sum)
{
    static uint8_t left[SIDE * SIDE * 2], right[SIDE * SIDE * 2];
    static uint32_t found[SIDE][PITCH], expected[SIDE][PITCH];
    amdgcn_begin_function(b, "main", AMDGCN_STAGE_CS, wave_size);
    amdgcn_value pointers[3];
    for (int i = 0; i < 3; i++)
        pointers[i] = amdgcn_add_arg(b, AMDGCN_PTR_GLOBAL, AMDGCN_ARG_SGPR);
    amdgcn_value x = amdgcn_build_matrix_load(b, AMDGCN_MATRIX_LEFT, factor, pointers[0], SIDE, 1);
    amdgcn_value y = amdgcn_build_matrix_load(b, AMDGCN_MATRIX_RIGHT, factor, pointers[1], 1, SIDE);
    amdgcn_value sum = has_sum ? amdgcn_build_matrix_load(b, AMDGCN_MATRIX_SUM, total, pointers[2], PITCH, 1)
                               : amdgcn_const_bits(b, amdgcn_matrix_type(b, AMDGCN_MATRIX_SUM, total), 0);
    // The second product reads the first's result.
    for (int i = 0; i < 2; i++)
        sum = amdgcn_build_matrix_multiply_add(b, x, y, sum, flags);
    amdgcn_build_matrix_store(b, pointers[2], sum, PITCH, 1);
    amdgcn_build_return(b, NULL, 0);
    if (is_refused(chip_info.has_matrices, "dot products"))
        return;
    compile_and_load(AMDGCN_SIM_STAGE_GENERAL);

    const size_t size = factor == AMDGCN_I8 ? 1 : 2;
    for (uint32_t row = 0; row < SIDE; row++)
        for (uint32_t column = 0; column < SIDE; column++) {
            const uint32_t factors[2] = {bits_as(factor, left_at(row, column)), bits_as(factor, right_at(row, column))};
            memcpy(&left[(row * SIDE + column) * size], &factors[0], size);
            memcpy(&right[(column * SIDE + row) * size], &factors[1], size);
            int32_t answer = has_sum ? sum_at(row, column) : 0;
            for (uint32_t k = 0; k < SIDE; k++)
                answer += 2 * left_at(row, k) * right_at(k, column);
            found[row][column] = bits_as(total, sum_at(row, column));
            expected[row][column] = bits_as(total, answer);
        }
    uint32_t sgprs[6];
    map_pointer(left, sizeof left, &sgprs[0]);
    map_pointer(right, sizeof right, &sgprs[2]);
    map_pointer(found, sizeof found, &sgprs[4]);
    add_wave(all_lanes(), sgprs, COUNT(sgprs), 0);
    run();
    CHECK_SAME(found, expected);
}

static void halves(void)
{
    multiply(AMDGCN_F16, AMDGCN_F32, 0, true);
}

static void bfloats(void)
{
    multiply(AMDGCN_BF16, AMDGCN_F32, 0, true);
}

// The right factor has values above 127.
static void signed_by_unsigned_bytes(void)
{
    multiply(AMDGCN_I8, AMDGCN_I32, AMDGCN_PRODUCT_SIGNED_LEFT, true);
}

static void a_sum_of_zero(void)
{
    multiply(AMDGCN_F16, AMDGCN_F32, 0, false);
}

const struct test_case cases[] = {
    CASE(halves),
    CASE(bfloats),
    CASE(signed_by_unsigned_bytes),
    CASE(a_sum_of_zero),
    {0},
};
