"""Generates kernels of the shapes that hurt compilers. Each takes about how many instructions it is to have."""

from collections.abc import Callable

HEAD = """target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %uniform) {
entry:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%own = getelementptr i32, ptr addrspace(1) %p, i32 %lane
%v0 = load i32, ptr addrspace(1) %own
"""
SPILLED_ACROSS_BLOCKS = 400
DEEPEST = 2000


def each(n: int, lines: str) -> str:
    """The lines for every i below n, with j as the next number."""
    return "".join(lines.format(i=i, j=i + 1) for i in range(n))


def backwards(n: int, lines: str) -> str:
    return "".join(lines.format(i=i, j=i + 1) for i in reversed(range(n)))


def kernel(body: str, result: str) -> str:
    return f"{HEAD}{body}store i32 {result}, ptr addrspace(1) %own\nret void\n}}\n"


def one_block(size: int) -> str:
    n = size // 3
    return kernel(
        each(n, "%a{i} = mul i32 %v{i}, %lane\n%b{i} = lshr i32 %a{i}, 3\n%v{j} = xor i32 %b{i}, %v{i}\n"), f"%v{n}"
    )


def diamonds(size: int, tested: str) -> str:
    lines = (
        f"%c{{i}} = icmp ult i32 {tested}, {{j}}\nbr i1 %c{{i}}, label %a{{i}}, label %b{{i}}\n"
        "a{i}:\n%x{i} = mul i32 %v{i}, %lane\nstore i32 %x{i}, ptr addrspace(1) %own\nbr label %e{i}\n"
        "b{i}:\n%y{i} = add i32 %v{i}, %lane\nbr label %e{i}\n"
        "e{i}:\n%v{j} = phi i32 [%x{i}, %a{i}], [%y{i}, %b{i}]\n"
    )
    return kernel(each(size // 8, lines), f"%v{size // 8}")


def divergent_blocks(size: int) -> str:
    return diamonds(size, "%v{i}")


def uniform_blocks(size: int) -> str:
    return diamonds(size, "%uniform")


def nests(size: int, level_size: int, inwards: str, innermost: str, outwards: str) -> str:
    """Nests one after the other, which get deeper with the size as far as lane masks can be kept."""
    depth = min(size // 100, DEEPEST)
    nest = f"br label %a0_@\na0_@:\n{each(depth, inwards)}{innermost.format(i=depth)}{backwards(depth, outwards)}"
    return kernel("".join(nest.replace("@", str(copy)) for copy in range(size // (depth * level_size))), "%v0")


def nested_branches(size: int) -> str:
    inwards = (
        "%l{i}_@ = load volatile i32, ptr addrspace(1) %own\n%c{i}_@ = icmp ne i32 %l{i}_@, 0\n"
        "br i1 %c{i}_@, label %a{j}_@, label %e{i}_@\na{j}_@:\n"
    )
    outwards = (
        "br label %e{i}_@\ne{i}_@:\n%q{i}_@ = phi i32 [0, %a{i}_@], [%r{j}_@, %e{j}_@]\n"
        "%r{i}_@ = add i32 %q{i}_@, %lane\nstore i32 %r{i}_@, ptr addrspace(1) %own\n"
    )
    return nests(size, 7, inwards, "br label %e{i}_@\ne{i}_@:\n%r{i}_@ = add i32 %v0, 1\n", outwards)


def nested_loops(size: int) -> str:
    inwards = "br label %h{i}_@\nh{i}_@:\nstore volatile i32 {i}, ptr addrspace(1) %own\n"
    outwards = (
        "%l{i}_@ = load volatile i32, ptr addrspace(1) %own\n%c{i}_@ = icmp eq i32 %l{i}_@, 0\n"
        "br i1 %c{i}_@, label %h{i}_@, label %e{i}_@\ne{i}_@:\n"
    )
    return nests(size, 5, inwards, "", outwards)


def switch(size: int, tested: str) -> str:
    n = size // 4
    cases, incoming = each(n, "i32 {i}, label %b{i}\n"), each(n, ", [%r{i}, %b{i}]")
    arms = each(n, "b{i}:\n%r{i} = mul i32 %v0, {j}\nstore i32 %r{i}, ptr addrspace(1) %own\nbr label %end\n")
    return kernel(f"switch i32 {tested}, label %end [{cases}]\n{arms}end:\n%r = phi i32 [0, %entry]{incoming}\n", "%r")


def divergent_switch(size: int) -> str:
    return switch(size, "%v0")


def uniform_switch(size: int) -> str:
    return switch(size, "%uniform")


def many_phis(size: int) -> str:
    """One loop that carries them all, each taking the next one's value."""
    n = min(size // 40, 25_000)
    phis = each(n, "%q{i} = phi i32 [{i}, %entry], [%q{j}, %h]\n") + f"%q{n} = phi i32 [0, %entry], [%v{size}, %h]\n"
    work = each(size, "%v{j} = mul i32 %v{i}, %q0\n")
    return kernel(
        f"br label %h\nh:\n{phis}{work}%c = icmp eq i32 %q0, %lane\nbr i1 %c, label %e, label %h\ne:\n", "%q1"
    )


def irreducible(size: int) -> str:
    lines = (
        "%c{i} = icmp ult i32 %v{i}, {j}\nbr i1 %c{i}, label %a{i}, label %b{i}\n"
        "a{i}:\nstore volatile i32 {i}, ptr addrspace(1) %own\nbr label %b{i}\n"
        "b{i}:\n%v{j} = load volatile i32, ptr addrspace(1) %own\n%d{i} = icmp eq i32 %v{j}, 0\n"
        "br i1 %d{i}, label %a{i}, label %e{i}\ne{i}:\n"
    )
    return kernel(each(size // 7, lines), f"%v{size // 7}")


def spills_in_a_block(size: int) -> str:
    """A fiftieth of the values are live at once, up to what scratch memory holds."""
    n, span = size // 2, min(size // 50, 20_000)
    lines = (
        f"%a{i} = mul i32 %v{i}, %lane\n%v{i + 1} = xor i32 %a{i}, %a{max(0, i - span) if i else 0}\n"
        for i in range(1, n)
    )
    return kernel("%a0 = add i32 %v0, 1\n%v1 = mul i32 %v0, %v0\n" + "".join(lines), f"%v{n}")


def spills_across_blocks(size: int) -> str:
    n, live = size // 5, SPILLED_ACROSS_BLOCKS
    values = each(live, "%s{i} = load volatile i32, ptr addrspace(1) %own\n")
    blocks = (
        f"%v{i + 1} = mul i32 %v{i}, %s{i % live}\n%c{i} = icmp ult i32 %v{i + 1}, 9\n"
        f"br i1 %c{i}, label %a{i}, label %e{i}\na{i}:\nstore i32 %s{7 * i % live}, ptr addrspace(1) %own\n"
        f"br label %e{i}\ne{i}:\n"
        for i in range(n)
    )
    return kernel(values + "".join(blocks), f"%v{n}")


def chained_loads(size: int) -> str:
    lines = "%q{i} = getelementptr i32, ptr addrspace(1) %p, i32 %v{i}\n%v{j} = load i32, ptr addrspace(1) %q{i}\n"
    return kernel(each(size // 2, lines), f"%v{size // 2}")


def independent_loads(size: int) -> str:
    lines = (
        "%q{i} = getelementptr [9 x i32], ptr addrspace(1) %own, i32 {j}\n%l{i} = load i32, ptr addrspace(1) %q{i}\n"
        "%v{j} = add i32 %v{i}, %l{i}\n"
    )
    return kernel(each(size // 3, lines), f"%v{size // 3}")


SHAPES: list[Callable[[int], str]] = [
    one_block,
    divergent_blocks,
    uniform_blocks,
    nested_branches,
    nested_loops,
    divergent_switch,
    uniform_switch,
    many_phis,
    irreducible,
    spills_in_a_block,
    spills_across_blocks,
    chained_loads,
    independent_loads,
]
