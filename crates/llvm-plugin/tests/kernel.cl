/* Each work-item sums the Collatz steps of its own number and of its mirror's. */
static int steps(uint n)
{
    int count = 0;
    for (; n != 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return count;
}

kernel void collatz(global int *out, uint first)
{
    local int shared[128];
    uint id = __builtin_amdgcn_workitem_id_x();
    shared[id] = steps(first + id);
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    out[id] = shared[id] + 1000 * shared[127 - id];
}
