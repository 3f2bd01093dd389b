/* Linked into RADV with --wrap=NAME: prints "time NAME NANOSECONDS" (thread CPU) for each call. */
#include "thread_clock.h"

#include <stdbool.h>
#include <stdio.h>

#define WRAP(type, name, params, call, result)          \
    type __real_##name params;                          \
    type __wrap_##name params                           \
    {                                                   \
        long start = now();                             \
        call;                                           \
        printf("time\t" #name "\t%ld\n", now() - start); \
        return result;                                  \
    }

typedef void *P;
/* NIR to machine code. */
WRAP(void, aco_compile_shader, (P a, P b, unsigned n, P c, P d, P e, P f),
     __real_aco_compile_shader(a, b, n, c, d, e, f), )
/* The same through libamdgcn, in the RADV of integrations/radv. */
WRAP(bool, radv_amdgcn_compile_shader, (P a, P b, unsigned n, P c, P d, P e, P f),
     bool ok = __real_radv_amdgcn_compile_shader(a, b, n, c, d, e, f), ok)
/* NIR to ELF: builds the IR, then calls the two below. */
WRAP(void, llvm_compile_shader, (P a, P b, unsigned n, P c, P d, P e), __real_llvm_compile_shader(a, b, n, c, d, e), )
/* Mesa's few IR passes. */
WRAP(bool, ac_llvm_optimize_module, (P a, P b), bool ok = __real_ac_llvm_optimize_module(a, b), ok)
/* LLVM's code generator. */
WRAP(bool, ac_compile_module_to_elf, (P a, P b, P c, P d), bool ok = __real_ac_compile_module_to_elf(a, b, c, d), ok)
