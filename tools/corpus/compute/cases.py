"""piglit's test descriptions, read as its cl-program-tester reads them."""

import json
import math
import re
import struct
from typing import Any

from host import Skip

WIDTH = {"char": 1, "short": 2, "half": 2, "int": 4, "float": 4, "long": 8, "double": 8}
FLOATS = ("half", "float", "double")
ARGUMENT = re.compile(
    r"(\d+)\s+(buffer\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*?)(?:\s+tolerance\s+(\S+)(?:\s+ulp)?)?", re.S
)
# piglit accepts any number where it expects NaN or infinity, which hid these wrong answers.
# Case name (the group is the vector width) -> row of the first output, and its IEEE value.
CORRECTIONS = {
    r"copysign float(\d+)": (5, "4"),
    r"fmod float(\d+)": (5, "3"),
    r"pow float(\d+)": (5, "0"),
    r"tgamma float(\d+)": (3, "inf"),
    r"fdiv 4\.0, y()": (10, "inf"),
    r"lgamma(?:_r_\w+)? float(\d+)": (3, "inf"),
}
# These cases read or write past the end of piglit's buffers, so they get larger ones.
OVERRUNS = (
    r"v_bswap_v2u16|v_(clz|firstbit)_u16|constant load global write int|Full"
    r"|vector load(_half)? (local|private) offset [a-z]+3"
)

Json = dict[str, Any]
Section = list[tuple[str, str]]


def sections(text: str) -> tuple[Section, list[Section], str | None]:
    """The [config] section, the [test] sections and any inline [program source]."""
    text, *source = re.split(r"^\s*\[\s*program source\s*\]\s*$", text, maxsplit=1, flags=re.M)
    found: list[Section] = []
    for line in re.sub(r"\\[ \t]*\n", "", re.sub(r"#.*", "", text)).splitlines():
        if re.fullmatch(r"\s*\[\s*(config|test)\s*\]\s*", line):
            found.append([])
        elif line.strip():
            key, value = line.split(":", 1)
            found[-1].append((key.strip(), value.strip()))
    return found[0], found[1:], source[0] if source else None


def integer(word: str) -> int:
    """As strtoll with base 0: a leading zero means octal."""
    return int(word, 8 if re.fullmatch(r"[+-]?0\d+", word) else 0)


def encode(scalar: str, word: str) -> bytes:
    if scalar not in FLOATS:
        width = WIDTH[scalar.removeprefix("u")]
        return (integer(word) % (1 << 8 * width)).to_bytes(width, "little")
    value = float.fromhex(word) if "x" in word.lower() else float(word)
    if scalar == "half":  # piglit truncates to half; it does not round
        bits = struct.unpack("<Q", struct.pack("<d", value))[0]
        exponent = bits >> 52 & 0x7FF
        exponent = exponent & 0x3FF if exponent in (0, 0x7FF) else exponent - 1008
        return struct.pack("<H", (bits >> 63 << 15 | exponent << 10 | bits >> 42 & 0x3FF) & 0xFFFF)
    try:
        return struct.pack("<f" if scalar == "float" else "<d", value)
    except OverflowError:
        return struct.pack("<f", math.copysign(math.inf, value))


def add_argument(arguments: dict[int, Json], direction: str, text: str) -> None:
    match = ARGUMENT.fullmatch(text)
    if not match or match[3] in ("image", "sampler"):
        raise Skip("image or sampler argument")
    index, buffer, scalar, vector, length, values, tolerance = match.groups()
    lanes, count, words = int(vector or 1), int(length or 1), values.split()
    padding = bytes(WIDTH[scalar.removeprefix("u")] * (lanes == 3))
    size = count * (lanes * WIDTH[scalar.removeprefix("u")] + len(padding))
    kind, data = "buffer" if buffer else "value", None
    if words[0].lower() == "null":
        kind, size = "local", max(size, 8)  # piglit passes the size of a handle, 8 bytes
    elif words[0].lower() != "random":
        if words[0].lower() == "repeat":
            words = words[1:]
        elif len(words) != count * lanes:
            raise Skip(f"argument {index} lists {len(words)} values for {count * lanes}")
        items = [encode(scalar, word) for word in words]
        data = b"".join(
            b"".join(items[(i * lanes + lane) % len(items)] for lane in range(lanes)) + padding for i in range(count)
        ).hex()
    argument = arguments.setdefault(int(index), {"kind": kind, "bytes": size, "in": None, "out": None})
    argument["bytes"] = max(size, argument["bytes"])
    if direction == "arg_in":
        argument["in"] = data
        return
    # piglit misreads a float tolerance that lacks "ulp"; the tests mean ULPs by a whole number.
    in_ulps = scalar in FLOATS and (tolerance or "0").isdigit()
    argument["out"] = {
        "type": scalar,
        "lanes": lanes,
        "data": data,
        "ulp": int(tolerance or 0) if in_ulps else 0,
        "absolute": 0 if in_ulps else json.loads(tolerance or "0"),
    }


def test_case(config: Section, test: Section) -> Json:
    keys = dict(config + [("name", "")] + test)
    dimensions = int(keys.get("dimensions", 1))

    def triple(key: str, default: int) -> list[int]:
        words = keys.get(key, "null").split()
        given = [default] * 3 if words[0].lower() == "null" else [integer(word) for word in words]
        return given[:dimensions] + [default] * (3 - dimensions)

    arguments: dict[int, Json] = {}
    for key, value in test:
        if key in ("arg_in", "arg_out"):
            add_argument(arguments, key, value)
    for pattern, (row, word) in CORRECTIONS.items():
        if match := re.fullmatch(pattern, keys["name"]):
            out = arguments[0]["out"]
            right = encode(out["type"], word).hex() * int(match[1] or 1)
            out["data"] = out["data"][: row * len(right)] + right + out["data"][(row + 1) * len(right) :]
    if re.fullmatch(OVERRUNS, keys["name"]):
        for argument in arguments.values():
            argument["bytes"] *= 3
    if keys.get("expect_test_fail") in ("1", "true"):
        raise Skip("meant to fail")
    if math.prod(triple("local_size", 1)) > 256:
        raise Skip("work-group larger than 256")
    if sorted(arguments) != list(range(len(arguments))):
        raise Skip("an argument is not given")
    return {
        "name": keys["name"],
        "kernel": keys["kernel_name"],
        "dimensions": dimensions,
        "global_size": triple("global_size", 1),
        "local_size": triple("local_size", 1),
        "global_offset": triple("global_offset", 0),
        "args": [arguments[index] for index in sorted(arguments)],
    }
