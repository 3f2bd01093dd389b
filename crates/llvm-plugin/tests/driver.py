"""driver.py LIBLLVM MODULE OUT: compiles as Mesa does, on many threads, with an LLVM in a local scope."""

import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import CDLL, byref, c_char_p, c_void_p, string_at
from pathlib import Path

THREADS, ROUNDS = 8, 3
OBJECT_FILE = 1

llvm, source, out = CDLL(sys.argv[1]), Path(sys.argv[2]).read_bytes(), Path(sys.argv[3])


def make(function: str, *arguments: object) -> c_void_p:
    call = llvm[function]
    call.restype = c_void_p
    return c_void_p(call(*arguments))


def work(_: int) -> bytes:
    context, module, target, code, error = make("LLVMContextCreate"), c_void_p(), c_void_p(), c_void_p(), c_char_p()
    text = make("LLVMCreateMemoryBufferWithMemoryRangeCopy", source, len(source), b"text")
    assert not llvm.LLVMParseIRInContext(context, text, byref(module), byref(error)), error
    assert not llvm.LLVMGetTargetFromTriple(b"amdgcn-amd-amdhsa", byref(target), byref(error)), error
    machine = make("LLVMCreateTargetMachine", target, b"amdgcn-amd-amdhsa", b"gfx1030", b"", 2, 0, 0)
    assert not llvm.LLVMTargetMachineEmitToMemoryBuffer(machine, module, OBJECT_FILE, byref(error), byref(code)), error
    return string_at(make("LLVMGetBufferStart", code), llvm.LLVMGetBufferSize(code))


# Two drivers in one process each set the target up. The dynamic linker gives them the preloaded function.
for _ in range(2):
    llvm.LLVMInitializeAMDGPUTargetInfo()
    CDLL(None).LLVMInitializeAMDGPUTarget()
    llvm.LLVMInitializeAMDGPUTargetMC()
    llvm.LLVMInitializeAMDGPUAsmPrinter()
with ThreadPoolExecutor(THREADS) as pool:
    (only,) = set(pool.map(work, range(THREADS * ROUNDS)))
out.write_bytes(only)
