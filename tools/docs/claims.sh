#!/bin/bash
# In a prepared copy of files/, runs the snippets that are no commands, and prints the messages that the manual quotes.
set -euo pipefail

# fails STATUS COMMAND...
fails() {
    local status=0
    "${@:2}" || status=$?
    [ $status = "$1" ]
}

# The fragments of C.
read -ra flags < <(pkg-config --cflags --libs amdgcn amdgcn-sim)
cc -std=c99 -Wall -Wextra -Werror fragments.c "${flags[@]}" -o fragments
./fragments

# check.md: a wrong instruction, and the fault of LLVM's.
llc-22 -mcpu=gfx1030 shader.ll -o - | sed 's/v_mul_f32/v_add_f32/' |
    llvm-mc-22 -triple=amdgcn-mesa-mesa3d -mcpu=gfx1030 -filetype=obj -o wrong.o
amdgcn check shader.ll --mcpu gfx1030
fails 1 amdgcn check shader.ll --mcpu gfx1030 --object wrong.o
llc-22 -mcpu=gfx1030 -filetype=obj narrowed.ll
fails 1 amdgcn check narrowed.ll --mcpu gfx1030 --object narrowed.o
amdgcn check narrowed.ll --mcpu gfx1030

# recipes.md: the kernel's results, with the header that mends get_global_id.
sed 's/i = .*/i = get_global_id(0);/' roots.cl |
    clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -w -S -emit-llvm -include tools/corpus/compute/workitem.h \
        -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/amdgcn--amdhsa.bc - -o - |
    amdgcn compile - --mcpu gfx1030 --emit hsaco |
    amdgcn run - --mcpu gfx1030 --kernel roots --grid 1024 --group 64 --arg buffer:in.bin:out.bin --arg f32:2
diff <(od -An -v -f -w4 out.bin | tr -d ' ') <(seq 0 2 2046)

# llvm-plugin.md: a fallback.
amdgcn exec -- llc-22 -mcpu=gfx900 indirect.ll

# CONTRIBUTING.md: reduction. The compiler has no known fault, so an amdgcn that fails on any product stands in for it.
fails 1 ./fails shader.ll
mkdir faulty
cat > faulty/amdgcn << 'END'
#!/bin/sh
grep -q ' = fmul ' "$2" && echo FAIL
END
chmod +x faulty/amdgcn
PATH=$PWD/faulty:$PATH llvm-reduce-22 --test=./fails shader.ll > /dev/null 2>&1
grep -q ' = fmul ' reduced.ll
[ "$(grep -c ' = ' reduced.ll)" -lt "$(grep -c ' = ' shader.ll)" ]
