"""libamdgcn as the compiler behind tinygrad's AMD LLVM renderer. Call `install()` before the first kernel."""

import ctypes
import os
import threading

from tinygrad.device import CompileError, Compiler
from tinygrad.helpers import PARALLEL
from tinygrad.runtime.support import compiler_llvm


class Error(ctypes.Structure):
    _fields_ = [("status_and_place", ctypes.c_uint32 * 3), ("message", ctypes.c_char * 500)]


library = ctypes.CDLL(os.environ.get("AMDGCN_LIBRARY", "libamdgcn.so.0"))
for name in "chip_find", "compiler_create", "compile_text", "result_elf":
    getattr(library, f"amdgcn_{name}").restype = ctypes.c_void_p
library.amdgcn_build_id.restype = ctypes.c_char_p


def checked(function: str, *arguments: object) -> ctypes.c_void_p:
    error = Error()
    if made := getattr(library, function)(*arguments, ctypes.byref(error)):
        return ctypes.c_void_p(made)
    raise CompileError(error.message.decode())


class AMDGCNCompiler(Compiler):
    def __init__(self, arch: str) -> None:
        self.lock, self.handle = threading.Lock(), ctypes.c_void_p()
        self.handle = checked("amdgcn_compiler_create", checked("amdgcn_chip_find", arch.encode()))
        super().__init__(f"compile_amdgcn_{arch}_{library.amdgcn_build_id().decode()}")

    def __del__(self) -> None:
        library.amdgcn_compiler_destroy(self.handle)

    def compile(self, src: str) -> bytes:
        # tinygrad tells LLVM the triple and the CU mode apart from the text.
        with_mode = src.replace("attributes #0 = {", 'attributes #0 = { "target-features"="+cumode"')
        text, size = f'target triple = "amdgcn-amd-amdhsa" {with_mode}'.encode(), ctypes.c_size_t()
        with self.lock:
            result = checked("amdgcn_compile_text", self.handle, text, ctypes.c_size_t(len(text)))
        elf = ctypes.string_at(library.amdgcn_result_elf(result, ctypes.byref(size)), size.value)
        library.amdgcn_result_destroy(result)
        return elf


def install(compiler: type[Compiler] = AMDGCNCompiler) -> None:
    compiler_llvm.AMDLLVMCompiler = compiler
    # A worker process would make its own renderer, with LLVM behind it.
    PARALLEL.value = 0
