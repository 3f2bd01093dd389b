"""How registers are allocated, to judge all compilers alike. It owes nothing to the product's own table of chips."""

# The VGPRs of a SIMD in wave64, their allocation step, and the most waves.
REGISTER_FILES = {"gfx1010": (512, 4, 20), "gfx1030": (512, 8, 16), "gfx1100": (768, 12, 16), "gfx1200": (768, 12, 16)}
GCN_REGISTER_FILE = 256, 4, 10


def round_up(value: int, step: int) -> int:
    """To one step at least."""
    return max(1, -(-value // step)) * step


def allocated_vgprs(cpu: str, wave: int, vgprs: int) -> int:
    _, step, _ = REGISTER_FILES.get(cpu, GCN_REGISTER_FILE)
    return round_up(vgprs, step * 64 // wave)


def waves_by_vgprs(cpu: str, wave: int, vgprs: int) -> int:
    size, _, most = REGISTER_FILES.get(cpu, GCN_REGISTER_FILE)
    return min(most, size * 64 // wave // allocated_vgprs(cpu, wave, vgprs))
