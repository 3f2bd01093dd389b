#pragma once
#include <time.h>

/* The CPU time of this thread, in nanoseconds. */
static inline long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}
