"""Tensor programs, each with what numpy makes of the same inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tinygrad import Tensor, dtypes

Array = Any
Shape = tuple[int, ...]


@dataclass
class Case:
    name: str
    shapes: Sequence[Shape]
    program: Callable[..., Tensor]
    # The same function serves where the two libraries spell it alike.
    reference: Callable[..., Array] | None = None
    kind: str = "float32"
    # A kernel of it must use the matrix instructions.
    has_wmma: bool = False

    @property
    def tolerance(self) -> float:
        """Relative to the largest result. Integers must be equal."""
        return {"float64": 1e-12, "float32": 1e-5, "float16": 2e-3, "bfloat16": 1.6e-2}.get(self.kind, 0)

    def inputs(self) -> list[Array]:
        random = np.random.default_rng(list(self.name.encode()))
        if "int" in self.kind:
            limits = np.iinfo(self.kind)
            return [random.integers(limits.min, limits.max, shape, self.kind) for shape in self.shapes]
        if self.kind == "bfloat16":
            # Numbers that bfloat holds exactly, as numpy has no such type.
            return [(random.integers(-128, 128, shape) / 64).astype("float32") for shape in self.shapes]
        return [random.standard_normal(shape).astype(self.kind) for shape in self.shapes]

    def computed(self) -> Array:
        tensors = [Tensor(array).cast(getattr(dtypes, self.kind)).realize() for array in self.inputs()]
        result = self.program(*tensors).realize()
        return (result.float() if result.dtype == dtypes.bfloat16 else result).numpy()

    def expected(self) -> Array:
        arrays = [array if "int" in self.kind else array.astype("float64") for array in self.inputs()]
        return (self.reference or self.program)(*arrays)


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def attention(q: Array, k: Array, v: Array, causal: bool = False) -> Array:
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    return softmax(np.where(np.tri(q.shape[-2], dtype=bool) | (not causal), scores, -np.inf)) @ v


def windows(x: Array, size: int, padding: int = 0, stride: int = 1) -> Array:
    padded = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    return sliding_window_view(padded, (size, size), (2, 3))[:, :, ::stride, ::stride]


def convolve(x: Array, weights: Array, padding: int = 0, stride: int = 1) -> Array:
    return np.einsum("nchwij,ocij->nohw", windows(x, weights.shape[-1], padding, stride), weights)


def normalize(x: Array) -> Array:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def product(a: Array, b: Array) -> Array:
    return a @ b


def mix(x: Array, y: Array) -> Array:
    return ((x ^ x >> 15) * 0x2C1B3C6D + (y << 7 | y >> 25)) & (x | 0xFF00)


SQUARES, IMAGE, HEADS, ROWS = [(64, 64)] * 2, (1, 4, 16, 16), [(1, 2, 32, 16)] * 3, [(32, 256)]
CASES = [
    Case("matmul_float", SQUARES, product),
    Case("matmul_odd", [(33, 47), (47, 21)], product),
    Case("matmul_batched", [(4, 16, 32), (4, 32, 16)], product),
    Case("matmul_double", [(16, 32), (32, 16)], product, kind="float64"),
    Case("matvec", [(1, 256), (256, 128)], product),
    Case("matmul_half", SQUARES, product, kind="float16", has_wmma=True),
    Case("matmul_half_long", [(32, 256), (256, 48)], product, kind="float16", has_wmma=True),
    Case("matmul_half_relu", SQUARES, lambda a, b: (a @ b).relu(), lambda a, b: (a @ b).clip(0), "float16", True),
    Case("matmul_bfloat", SQUARES, product, kind="bfloat16", has_wmma=True),
    Case("matmul_int8", SQUARES, lambda a, b: a.int() @ b.int(), lambda a, b: a.astype(int) @ b, "int8"),
    Case("conv_3x3", [IMAGE, (8, 4, 3, 3)], Tensor.conv2d, convolve),
    Case("conv_padded", [IMAGE, (8, 4, 3, 3)], lambda x, w: x.conv2d(w, padding=1), lambda x, w: convolve(x, w, 1)),
    Case("conv_strided", [IMAGE, (4, 4, 5, 5)], lambda x, w: x.conv2d(w, stride=2), lambda x, w: convolve(x, w, 0, 2)),
    Case("conv_half", [(1, 16, 8, 8), (16, 16, 1, 1)], Tensor.conv2d, convolve, "float16"),
    Case("max_pool", [IMAGE], Tensor.max_pool2d, lambda x: windows(x, 2, 0, 2).max((-1, -2))),
    Case("softmax", ROWS, Tensor.softmax, softmax),
    Case("log_softmax", [(16, 100)], Tensor.log_softmax, lambda x: np.log(softmax(x))),
    Case("attention", HEADS, Tensor.scaled_dot_product_attention, attention),
    Case(
        "attention_causal_half",
        HEADS,
        lambda q, k, v: q.scaled_dot_product_attention(k, v, is_causal=True),
        lambda q, k, v: attention(q, k, v, causal=True),
        "float16",
    ),
    Case("layernorm", ROWS, Tensor.layernorm, normalize),
    Case("sum_all", [(4096,)], lambda x: (x * x).sum()),
    Case("sum_columns", [(96, 64)], lambda x: x.sum(0)),
    Case("argmax", ROWS, lambda x: x.argmax(1)),
    Case("cumsum", [(4, 96)], lambda x: x.cumsum(1)),
    Case("gelu", ROWS, Tensor.gelu, lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))),
    Case("sine_and_root", [(1024,)], lambda x: x.sin() + x.abs().sqrt(), lambda x: np.sin(x) + np.sqrt(abs(x))),
    Case("transpose", [(48, 40)], lambda x: x.T.contiguous(), lambda x: x.T),
    Case("pad_and_flip", [(15, 17)], lambda x: x.flip(0).pad((2, 2, 2, 2)) + 1, lambda x: np.pad(x[::-1], 2) + 1),
    Case("int_hash", [(1024,)] * 2, mix, kind="uint32"),
    Case("int_division", [(512,)] * 2, lambda a, b: a // (b >> 16 | 1) + a % 7, kind="int32"),
    Case("int_long", [(256,)] * 2, lambda a, b: a * b + (a >> 9) // 1000003, kind="int64"),
    Case("int_bytes", [(16, 128)], lambda x: (x >> 3).max(1), kind="uint8"),
    Case("int_gather", [(64, 16), (32,)], lambda table, rows: table[rows & 63], kind="int32"),
]
