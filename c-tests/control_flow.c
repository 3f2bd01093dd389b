// Ifs, loops and variables; blocks and phis by hand; calls.

#include "harness.h"

#define GET(variable) amdgcn_build_get(b, variable)
#define SET(variable, value) amdgcn_build_set(b, variable, value)

static amdgcn_variable variable(amdgcn_value initial)
{
    amdgcn_variable variable = amdgcn_add_variable(b, amdgcn_type_of(b, initial));
    SET(variable, initial);
    return variable;
}

static void break_if(amdgcn_value condition)
{
    amdgcn_build_if(b, condition);
    amdgcn_build_break(b);
    amdgcn_build_endif(b);
}

static void check_result(struct compute shader, amdgcn_value value, uint32_t (*expect)(uint32_t lane))
{
    uint32_t found[MAX_LANES] = {0}, expected[MAX_LANES] = {0};
    store_slot(shader, value, 0, 1);
    run_compute(all_lanes(), NULL, 0, found, sizeof found);
    for (uint32_t lane = 0; lane < wave_size; lane++)
        expected[lane] = expect(lane);
    CHECK_SAME(found, expected);
}

static uint32_t collatz_steps(uint32_t lane)
{
    uint32_t steps = 0;
    for (uint32_t n = lane + 1; n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n >> 1;
    return steps;
}

static void a_loop_that_lanes_leave_one_by_one(void)
{
    struct compute shader = begin_compute();
    amdgcn_variable n = variable(OP2(ADD, shader.id, I32(1))), steps = variable(I32(0));
    amdgcn_build_loop(b);
    break_if(ICMP(EQ, GET(n), I32(1)));
    amdgcn_build_if(b, CAST(TRUNC, GET(n), AMDGCN_I1));
    SET(n, OP2(ADD, OP2(MUL, GET(n), I32(3)), I32(1)));
    amdgcn_build_else(b);
    SET(n, OP2(LSHR, GET(n), I32(1)));
    amdgcn_build_endif(b);
    SET(steps, OP2(ADD, GET(steps), I32(1)));
    amdgcn_build_endloop(b);
    check_result(shader, GET(steps), collatz_steps);
}

static uint32_t fibonacci(uint32_t lane)
{
    return lane % 16 < 2 ? lane % 16 : fibonacci(lane - 1) + fibonacci(lane - 2);
}

static void variables_that_swap(void)
{
    struct compute shader = begin_compute();
    amdgcn_variable x = variable(I32(0)), y = variable(I32(1)), left = variable(OP2(AND, shader.id, I32(15)));
    amdgcn_build_loop(b);
    break_if(ICMP(EQ, GET(left), I32(0)));
    amdgcn_value old_x = GET(x), old_y = GET(y);
    SET(x, old_y);
    SET(y, OP2(ADD, old_x, old_y));
    SET(left, OP2(SUB, GET(left), I32(1)));
    amdgcn_build_endloop(b);
    check_result(shader, GET(x), fibonacci);
}

static uint32_t first_square_above(uint32_t lane)
{
    uint32_t root = 0;
    while (root * root <= lane)
        root++;
    return root * root;
}

static void blocks_and_phis_by_hand(void)
{
    struct compute shader = begin_compute();
    amdgcn_block entry = amdgcn_current_block(b), body = amdgcn_add_block(b), after = amdgcn_add_block(b);
    amdgcn_build_jump(b, body);
    amdgcn_set_block(b, body);
    amdgcn_value root = amdgcn_build_phi(b, AMDGCN_I32), square = OP2(MUL, root, root);
    amdgcn_value next = OP2(ADD, root, I32(1));
    amdgcn_build_branch(b, ICMP(UGT, square, shader.id), after, body);
    amdgcn_set_block(b, after);
    amdgcn_add_incoming(b, root, entry, I32(0));
    amdgcn_add_incoming(b, root, body, next);
    check_result(shader, square, first_square_above);
}

static uint32_t by_remainder(uint32_t lane)
{
    return lane % 5 == 0 ? 11 : lane % 5 == 4 ? 1 : lane % 5 == 2 ? 0 : 20 + lane;
}

// The first case falls through into the default, and two cases share a block.
static void a_switch_with_a_variable(void)
{
    struct compute shader = begin_compute();
    amdgcn_variable value = variable(I32(0));
    amdgcn_block first = amdgcn_add_block(b), shared = amdgcn_add_block(b);
    amdgcn_block otherwise = amdgcn_add_block(b), after = amdgcn_add_block(b);
    const uint64_t numbers[] = {0, 1, 2, 3};
    const amdgcn_block targets[] = {first, shared, after, shared};
    amdgcn_build_switch(b, OP2(UREM, shader.id, I32(5)), otherwise, numbers, targets, COUNT(numbers));
    amdgcn_set_block(b, otherwise);
    SET(value, OP2(ADD, GET(value), I32(1)));
    amdgcn_build_jump(b, after);
    amdgcn_set_block(b, first);
    SET(value, I32(10));
    amdgcn_build_jump(b, otherwise);
    amdgcn_set_block(b, shared);
    SET(value, OP2(ADD, OP2(ADD, GET(value), I32(20)), shader.id));
    amdgcn_build_jump(b, after);
    amdgcn_set_block(b, after);
    check_result(shader, GET(value), by_remainder);
}

static uint32_t distances(uint32_t lane)
{
    return (lane < 7 ? 7 - lane : lane - 7) + 100 * (lane < 20 ? 20 - lane : lane - 20);
}

static void a_function_with_two_returns(void)
{
    amdgcn_function distance = amdgcn_begin_function(b, "distance", AMDGCN_STAGE_CALLABLE, wave_size);
    amdgcn_value x = amdgcn_add_arg(b, AMDGCN_I32, 0), y = amdgcn_add_arg(b, AMDGCN_I32, 0);
    amdgcn_build_if(b, ICMP(ULT, x, y));
    amdgcn_build_return(b, (amdgcn_value[]){OP2(SUB, y, x)}, 1);
    amdgcn_build_else(b);
    amdgcn_build_return(b, (amdgcn_value[]){OP2(SUB, x, y)}, 1);
    amdgcn_build_endif(b);
    amdgcn_build_unreachable(b);

    struct compute shader = begin_compute();
    amdgcn_value near = amdgcn_build_call(b, distance, (amdgcn_value[]){shader.id, I32(7)}, 2);
    amdgcn_value far = amdgcn_build_call(b, distance, (amdgcn_value[]){I32(20), shader.id}, 2);
    check_result(shader, OP2(ADD, near, OP2(MUL, far, I32(100))), distances);
}

// Random programs are built and, at the same time, written down as steps that the host can follow.
enum { VARIABLES = 4, DEPTH = 4, ROUNDS = 3, MOST_STEPS = 4096 };

static struct step {
    enum { MIX, SKIP_IF_CLEAR, JUMP, RESTART, COUNT_ROUND } kind;
    uint32_t x, y, target;
} steps[MOST_STEPS];

static uint32_t step_count, seed;
static amdgcn_variable variables[VARIABLES + DEPTH];

// The steps that a continue and a break go to.
struct loop {
    uint32_t start, exit;
};

static uint32_t below(uint32_t limit)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 16) % limit;
}

static uint32_t add_step(struct step step)
{
    CHECK(step_count < MOST_STEPS);
    steps[step_count] = step;
    return step_count++;
}

static void random_statements(uint32_t depth, const struct loop *loop);

static void random_branch(uint32_t depth, const struct loop *loop)
{
    random_statements(depth + 1, loop);
    if (loop && below(3) == 0) {
        bool leaves = below(2);
        add_step((struct step){.kind = JUMP, .target = leaves ? loop->exit : loop->start});
        (leaves ? amdgcn_build_break : amdgcn_build_continue)(b);
    }
}

static void random_if(uint32_t depth, const struct loop *loop)
{
    uint32_t x = below(VARIABLES), bit = 1 << below(4), skip = add_step((struct step){SKIP_IF_CLEAR, x, bit, 0});
    amdgcn_build_if(b, ICMP(NE, OP2(AND, GET(variables[x]), I32(bit)), I32(0)));
    random_branch(depth, loop);
    if (below(2)) {
        uint32_t over_else = add_step((struct step){.kind = JUMP});
        steps[skip].target = step_count;
        skip = over_else;
        amdgcn_build_else(b);
        random_branch(depth, loop);
    }
    steps[skip].target = step_count;
    amdgcn_build_endif(b);
}

static void random_loop(uint32_t depth)
{
    uint32_t counter = VARIABLES + depth, restart = add_step((struct step){.kind = RESTART, .x = counter});
    struct loop loop;
    loop.exit = add_step((struct step){.kind = JUMP});
    loop.start = steps[restart].target = add_step((struct step){COUNT_ROUND, counter, 0, loop.exit});
    SET(variables[counter], I32(0));
    amdgcn_build_loop(b);
    break_if(ICMP(EQ, GET(variables[counter]), I32(ROUNDS)));
    SET(variables[counter], OP2(ADD, GET(variables[counter]), I32(1)));
    random_statements(depth + 1, &loop);
    amdgcn_build_endloop(b);
    add_step((struct step){.kind = JUMP, .target = loop.start});
    steps[loop.exit].target = step_count;
}

static void random_statements(uint32_t depth, const struct loop *loop)
{
    for (uint32_t left = depth == 0 ? 4 : below(4); left; left--) {
        uint32_t kind = depth < DEPTH ? below(5) : 0;
        if (kind < 2) {
            uint32_t x = below(VARIABLES), y = below(VARIABLES);
            add_step((struct step){MIX, x, y, 0});
            SET(variables[x], OP2(ADD, OP2(MUL, GET(variables[x]), I32(5)), OP2(LSHR, GET(variables[y]), I32(1))));
        } else if (kind < 4) {
            random_if(depth, loop);
        } else {
            random_loop(depth);
        }
    }
}

static void follow_steps(uint32_t *values)
{
    for (uint32_t next = 0; next < step_count;) {
        const struct step *step = &steps[next++];
        bool jumps = true;
        switch (step->kind) {
        case MIX: values[step->x] = values[step->x] * 5 + (values[step->y] >> 1), jumps = false; break;
        case SKIP_IF_CLEAR: jumps = !(values[step->x] & step->y); break;
        case RESTART: values[step->x] = 0; break;
        case COUNT_ROUND: jumps = values[step->x]++ == ROUNDS; break;
        case JUMP: break;
        }
        next = jumps ? step->target : next;
    }
}

// Half of the variables start uniform, so that some branches are uniform and some are not.
static void random_programs(void)
{
    for (uint32_t program = 0; program < 40; program++) {
        start_over();
        seed = program;
        step_count = 0;
        struct compute shader = begin_compute();
        amdgcn_value uniform = amdgcn_build_readfirstlane(b, shader.id);
        for (uint32_t i = 0; i < COUNT(variables); i++)
            variables[i] = variable(OP2(ADD, i % 2 ? shader.id : uniform, I32(7 * i + program)));
        random_statements(0, NULL);
        for (uint32_t i = 0; i < VARIABLES; i++)
            store_slot(shader, GET(variables[i]), i, VARIABLES);

        uint32_t found[MAX_LANES][VARIABLES] = {{0}}, expected[MAX_LANES][VARIABLES] = {{0}};
        run_compute(all_lanes(), NULL, 0, found, sizeof found);
        for (uint32_t lane = 0; lane < wave_size; lane++) {
            uint32_t values[COUNT(variables)];
            for (uint32_t i = 0; i < COUNT(variables); i++)
                values[i] = i % 2 * lane + 7 * i + program;
            follow_steps(values);
            memcpy(expected[lane], values, sizeof expected[lane]);
        }
        CHECK_SAME(found, expected);
    }
}

const struct test_case cases[] = {
    CASE(a_loop_that_lanes_leave_one_by_one),
    CASE(variables_that_swap),
    CASE(blocks_and_phis_by_hand),
    CASE(a_switch_with_a_variable),
    CASE(a_function_with_two_returns),
    CASE(random_programs),
    {0},
};
