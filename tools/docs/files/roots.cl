kernel void roots(global float *data, float factor)
{
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    data[i] = factor * sqrt(data[i]);
}
