kernel void add(global int *data, int addend)
{
    data[__builtin_r600_read_tidig_x()] += addend;
}
