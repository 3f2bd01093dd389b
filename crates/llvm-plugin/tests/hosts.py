"""hosts.py AMDGCN PLUGIN BINDIR: the plugin of one LLVM, in the programs of that LLVM's folder.

A host that ignores a plugin still succeeds, so each test reads the plugin's log.
"""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
AMDGCN, PLUGIN, BINDIR = (Path(argument).absolute() for argument in sys.argv[1:4])
MAJOR = int(PLUGIN.stem.rpartition("-")[2])
LLC, CLANG = BINDIR / "llc", BINDIR / "clang"
EXEC: list[str | Path] = [AMDGCN, "exec", "--"]
WALK = HERE / "walk.ll"
PROGRAMS = HERE.parents[1] / "cli/tests/programs"

# LLVM compiles this, and amdgcn does not.
INDIRECT_CALL = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @caller(ptr %callee) {
  call void %callee()
  ret void
}
"""
R600_KERNEL = """target triple = "r600--"
declare i32 @llvm.r600.read.tidig.x()
define amdgpu_kernel void @number(ptr addrspace(1) %out) {
  %id = call i32 @llvm.r600.read.tidig.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %place
  ret void
}
"""

Word = str | Path


def collatz_steps(number: int) -> int:
    return 0 if number == 1 else 1 + collatz_steps(3 * number + 1 if number % 2 else number // 2)


class Hosts(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def start(self, *command: Word, status: int = 0, **variables: str) -> subprocess.CompletedProcess[bytes]:
        """Runs a command, with a log of its own."""
        (self.folder / "log").write_text("")
        settings = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "AMDGCN_LOG": "log", **variables}
        done = subprocess.run(command, cwd=self.folder, env=settings, capture_output=True)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done

    def assert_logged(self, *verdicts: str) -> None:
        log = (self.folder / "log").read_text()
        self.assertEqual([line.split()[0] for line in log.splitlines()], list(verdicts), log)

    def write(self, text: str) -> Path:
        (self.folder / "module.ll").write_text(text)
        return self.folder / "module.ll"

    def own(self, module: Path, chip: str, form: str = "obj") -> bytes:
        return self.start(AMDGCN, "compile", module, "--mcpu", chip, "--emit", form, "-o", "-").stdout

    def assert_same_code(self, llc: list[Word], module: Path, chip: str, form: str = "obj") -> None:
        done = self.start(*llc, f"-mcpu={chip}", f"-filetype={form}", module, "-o", "-")
        self.assert_logged("compiled")
        self.assertEqual(done.stderr, b"")
        self.assertEqual(done.stdout, self.own(module, chip, form), f"{module} on {chip}")

    def ways_into_llc(self) -> list[list[Word]]:
        hook: list[list[Word]] = [[LLC, f"--load-pass-plugin={PLUGIN}"]] if MAJOR >= 22 else []
        return [[*EXEC, LLC], [LLC, "-load", PLUGIN], *hook]

    def test_llc_gives_what_the_program_gives(self) -> None:
        for llc in self.ways_into_llc():
            self.assert_same_code(llc, WALK, "gfx1030")
            self.assert_same_code(llc, WALK, "gfx803", "asm")
        self.assert_same_code([*EXEC, LLC], self.write(R600_KERNEL), "redwood")

    @unittest.skipIf(MAJOR < 22, "they are written for LLVM 22")
    def test_the_test_programs_and_random_ones_get_the_same_code(self) -> None:
        for seed in range(20):
            text = self.start(AMDGCN, "fuzz", "--mcpu=gfx1030", f"--seed={seed}", "--count=1", "--print").stdout
            self.assert_same_code([*EXEC, LLC], self.write(text.decode()), "gfx1030")
        for name in "ranged_parameters", "stage_lds", "middle_inline", "middle_unroll", "irreducible":
            self.assert_same_code(
                [*EXEC, LLC], self.write(self.own(PROGRAMS / f"{name}.ll", "gfx900", "llvm").decode()), "gfx900"
            )

    def test_a_pixel_shader_asks_for_the_inputs_that_llvm_asks_for(self) -> None:
        def inputs(code: bytes) -> bytes:
            return code[code.index(struct.pack("<I", 0x286CC)) :][:16]

        for name in "part_without_barycentrics", "input_that_folds_away":
            llc: list[Word] = [LLC, "-mcpu=gfx900", "-filetype=obj", PROGRAMS / f"{name}.ll", "-o", "-"]
            theirs, ours = self.start(*llc).stdout, self.start(*EXEC, *llc).stdout
            self.assert_logged("compiled")
            self.assertEqual(inputs(ours), inputs(theirs), name)

    def test_the_dump_can_be_replayed(self) -> None:
        for _ in range(2):
            self.start(*EXEC, LLC, "-mcpu=gfx1030", "-mattr=+wavefrontsize64", WALK, "-o", "-", AMDGCN_DUMP="a/b")
            self.assert_logged("compiled")
        module, code = sorted((self.folder / "a/b").iterdir())
        self.assertIn(module.stem, (self.folder / "log").read_text())
        self.assertIn(b"libamdgcn " + self.start(AMDGCN, "--version").stdout.split()[1], code.read_bytes())
        report = self.start(AMDGCN, "check", module, "--mcpu=gfx1030", "--object", "a/b").stdout
        self.assertTrue(report.startswith(b"pass "), report)

    def test_llvm_takes_what_we_cannot_compile(self) -> None:
        cases = (self.write(INDIRECT_CALL), "gfx900", b"`call void %callee()`"), (WALK, "gfx90a", b"gfx90a")
        for llc in self.ways_into_llc():
            for module, chip, cause in cases:
                options: list[Word] = [f"-mcpu={chip}", "-filetype=obj", module, "-o", "-"]
                done = self.start(*llc, *options)
                self.assert_logged("fallback")
                (line,) = done.stderr.splitlines()
                self.assertIn(cause, line)
                self.assertEqual(done.stdout, self.start(LLC, *options).stdout)
                self.assertIn(cause, self.start(*llc, *options, status=1, AMDGCN_STRICT="1").stderr)

    def test_a_log_or_a_dump_that_cannot_be_made_costs_no_shader(self) -> None:
        llc: list[Word] = [*EXEC, LLC, "-mcpu=gfx900", "-filetype=obj", WALK, "-o", "-"]
        done = self.start(*llc, AMDGCN_LOG="missing/log", AMDGCN_DUMP="log/dump")
        self.assertRegex(done.stderr, rb"AMDGCN_LOG.*missing/log.*\n.*AMDGCN_DUMP.*log/dump")
        self.assertEqual(done.stdout, self.own(WALK, "gfx900"))

    def test_the_plugin_of_another_llvm_says_so(self) -> None:
        others = sorted(set(PLUGIN.parent.glob("libamdgcn-llvm-*.so")) - {PLUGIN})
        if not others:
            self.skipTest("there is only one plugin")
        llc: list[Word] = [LLC, "-load", others[0], "-mcpu=gfx900", WALK, "-o", "-"]
        self.assertIn(f"LLVM {others[0].stem[-2:]}".encode(), self.start(*llc).stderr)
        self.assert_logged()
        self.start(*llc, status=1, AMDGCN_STRICT="1")

    def test_the_stub_says_that_it_has_no_plugin(self) -> None:
        shutil.copy(PLUGIN.with_name("libamdgcn-preload.so"), self.folder)
        llc: list[Word] = [AMDGCN, "exec", "--plugins", self.folder, "--", LLC, "-mcpu=gfx900", WALK, "-o", "-"]
        self.assertIn(PLUGIN.name.encode(), self.start(*llc).stderr)
        self.assert_logged()
        self.start(*llc, status=1, AMDGCN_STRICT="1")

    def test_a_driver_compiles_on_many_threads(self) -> None:
        library = BINDIR.parent / f"lib/libLLVM-{MAJOR}.so"
        self.start(*EXEC, sys.executable, "-B", HERE / "driver.py", library, WALK, "out.o")
        self.assert_logged(*["compiled"] * 24)
        self.assertEqual((self.folder / "out.o").read_bytes(), self.own(WALK, "gfx1030"))

    @unittest.skipUnless(CLANG.exists() and MAJOR >= 19, "no clang for this LLVM")
    def test_clang_gives_code_that_runs(self) -> None:
        options: list[Word] = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", HERE / "kernel.cl"]
        hook: list[list[Word]] = [[CLANG, f"-fpass-plugin={PLUGIN}"]] if MAJOR >= 22 else []
        ways: list[list[Word]] = [[*EXEC, CLANG], [*EXEC, CLANG, "-O0", "-g"], [CLANG, f"-fplugin={PLUGIN}"], *hook]
        expected = [collatz_steps(7 + item) + 1000 * collatz_steps(7 + 127 - item) for item in range(128)]
        (self.folder / "in").write_bytes(bytes(512))
        for clang in ways:
            self.start(*clang, *options, "-c", "-o", "kernel.o")
            self.assert_logged("compiled")
            launch = "--mcpu=gfx1030 --kernel=collatz --grid=128 --group=128 --arg=buffer:in:out --arg=u32:7"
            self.start(AMDGCN, "run", "kernel.o", *launch.split())
            self.assertEqual(list(struct.unpack("<128i", (self.folder / "out").read_bytes())), expected)
        # The optimiser must not notice that its target machine is a stand-in.
        optimise: list[Word] = [CLANG, *options, "-O3", "-S", "-emit-llvm", "-o", "-"]
        self.assertEqual(self.start(*EXEC, *optimise).stdout, self.start(*optimise).stdout)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
