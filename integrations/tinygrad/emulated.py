"""Loads a kernel with tinygrad's own AMD loader, and launches it on libamdgcn-sim as tinygrad's queue would."""

import ctypes
import itertools
import math
import os
import struct
from collections.abc import Sequence
from ctypes import c_size_t, c_uint64
from types import SimpleNamespace
from unittest.mock import patch

from tinygrad.device import TinyELF
from tinygrad.runtime.ops_amd import AMDProgram
from tinygrad.runtime.support.hcq import HCQProgram

CODE, ARGUMENTS, BUFFERS, BUFFER_SPACING = 0x1_0000_0000, 0x2_0000_0000, 0x10_0000_0000, 1 << 32
WAVE = 32
FOREIGN_CODE = 1
# gfx12 has the ids of the group and of the wave in trap temporaries. These are their operand codes.
TTMP7 = 115

sim = ctypes.CDLL(os.environ["AMDGCN_SIM_LIBRARY"])
sim.amdgcn_sim_create.restype = ctypes.c_void_p
sim.amdgcn_sim_get_error.restype = ctypes.c_char_p
sim.amdgcn_sim_get_step_count.restype = c_uint64
Ids = tuple[int, ...]


class Config(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint32) for name in ("size", "wave_size", "stage", "flags", "rsrc1", "lds_size")] + [
        (name, c_uint64) for name in ("code_size", "step_limit")
    ]


def words(values: Sequence[int]) -> tuple[bytes, c_size_t]:
    return struct.pack(f"<{len(values)}I", *values), c_size_t(len(values))


def grid(size: Ids) -> list[Ids]:
    """Every point, with x varying fastest."""
    return [point[::-1] for point in itertools.product(*map(range, reversed(size)))]


class Kernel:
    def __init__(self, elf: TinyELF, arch: str, is_foreign: bool) -> None:
        self.arch, self.is_foreign, self.signature, self.image = arch, is_foreign, elf.signature, b""
        # All that the loader asks of a device.
        device = SimpleNamespace(
            allocator=SimpleNamespace(alloc=lambda *_: SimpleNamespace(va_addr=CODE), _copyin=self.receive),
            iface=SimpleNamespace(props={"lds_size_in_kb": 64}),
            synchronize=lambda: None,
            _ensure_has_local_memory=lambda _: None,
            target=(int(arch[3:5]),),
            sqtt_enabled=False,
        )
        with patch.object(HCQProgram, "__init__", return_value=None), patch("weakref.finalize"):
            self.loaded = loaded = AMDProgram(device, elf)
        if loaded.prog_addr != CODE or not loaded.wave32 or loaded.enable_dispatch_ptr:
            raise RuntimeError(f"{elf.name} does not start as this launcher expects")

    def receive(self, _: object, image: memoryview) -> None:
        self.image = bytes(image)

    def arguments(self, count: int, values: Ids) -> bytearray:
        """The buffers' addresses and the numbers. There are no hidden arguments, so a read of one is a stray access."""
        data = bytearray(struct.pack(f"<{count}Q", *(BUFFERS + index * BUFFER_SPACING for index in range(count))))
        for value, (offset, dtype) in zip(values, TinyELF.iter_sig(self.signature[count:], len(data)), strict=True):
            data = data.ljust(offset, b"\0") + struct.pack(dtype.fmt, value)
        # A scalar load may take in a little more than it needs.
        return data.ljust(math.ceil(len(data) / 16) * 16, b"\0")

    def start_wave(self, machine: ctypes.c_void_p, wave: int, group: Ids, items: Sequence[Ids]) -> None:
        rsrc2 = self.loaded.rsrc2
        sim.amdgcn_sim_add_wave(machine, c_uint64((1 << len(items)) - 1))
        sim.amdgcn_sim_set_sgprs(machine, wave, 0, *words([ARGUMENTS & 0xFFFFFFFF, ARGUMENTS >> 32]))
        if self.arch >= "gfx12":
            sim.amdgcn_sim_set_sgprs(machine, wave, TTMP7, *words([group[1] | group[2] << 16, wave << 25, group[0]]))
        else:
            enabled = [number for axis, number in enumerate(group) if rsrc2 >> 7 + axis & 1]
            sim.amdgcn_sim_set_sgprs(machine, wave, rsrc2 >> 1 & 31, *words(enabled))
        axes = range(1 + (rsrc2 >> 11 & 3))
        sim.amdgcn_sim_set_vgpr(machine, wave, 0, *words([sum(item[a] << 10 * a for a in axes) for item in items]))

    def run(self, buffers: Sequence[memoryview], groups: Ids, group_size: Ids, values: Ids) -> int:
        """Changes the buffers in place, and returns how many instructions the waves executed."""
        memory = {BUFFERS + index * BUFFER_SPACING: buffer for index, buffer in enumerate(buffers)}
        memory[ARGUMENTS] = memoryview(self.arguments(len(buffers), values))
        flags = FOREIGN_CODE if self.is_foreign else 0
        config = Config(ctypes.sizeof(Config), WAVE, 0, flags, self.loaded.rsrc1, self.loaded.group_segment_size)
        items, steps = grid(group_size), 0
        for group in grid(groups):
            machine = ctypes.c_void_p(sim.amdgcn_sim_create(self.arch.encode()))
            sim.amdgcn_sim_load_code(
                machine, c_uint64(CODE), self.image, c_size_t(len(self.image)), ctypes.byref(config)
            )
            for address, data in memory.items():
                sim.amdgcn_sim_map(
                    machine, c_uint64(address), ctypes.byref(ctypes.c_char.from_buffer(data)), c_size_t(len(data))
                )
            for wave, first in enumerate(range(0, len(items), WAVE)):
                self.start_wave(machine, wave, group, items[first : first + WAVE])
            sim.amdgcn_sim_run(machine)
            steps += sim.amdgcn_sim_get_step_count(machine)
            error = sim.amdgcn_sim_get_error(machine).decode()
            sim.amdgcn_sim_destroy(machine)
            if error:
                raise RuntimeError(f"{'LLVM' if self.is_foreign else 'libamdgcn'}'s code, group {group}: {error}")
        return steps
