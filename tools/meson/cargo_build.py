"""Builds the Rust code for Meson: the program, one relocatable object for each C library, and the plugin's parts.

Only the functions of a library's header stay global in its object. So the static libraries can share a program with
each other, and with other Rust code, whose standard library would clash with ours.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import header

ROOT = Path(__file__).resolve().parents[2]
PLUGIN_PACKAGES = ["amdgcn-llvm-plugin", "amdgcn-preload"]
PLUGIN_FILES = re.compile(r"libamdgcn-llvm-plugin\.a|libamdgcn-preload\.so|adapter-\d+\.o")


def command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in "--cargo", "--objcopy", "--profile", "--rust-target":
        parser.add_argument(option, required=True)
    parser.add_argument("--cc", type=shlex.split, required=True)
    parser.add_argument("--target-dir", type=Path, required=True)
    parser.add_argument("--depfile", type=Path, required=True)
    parser.add_argument(
        "--outputs", type=Path, nargs="+", required=True, help="the program, LIBRARY.o for each, PLUGIN_FILES"
    )
    parser.add_argument(
        "--llvm-configs", nargs="+", default=[], help="one for each LLVM to have a plugin, oldest first"
    )
    parser.add_argument("--libclang", help="for bindgen")
    return parser.parse_args()


def build(options: argparse.Namespace, packages: list[str]) -> tuple[Path, dict[str, Path]]:
    """Returns the folder of Cargo's results, and the adapters that the plugin's build script has made."""
    command = [options.cargo, "build", "--locked", "--message-format=json-render-diagnostics"]
    command += [f"--manifest-path={ROOT / 'Cargo.toml'}"]
    command += [f"--profile={options.profile}", f"--target-dir={options.target_dir.resolve()}"]
    command += [f"--package={package}" for package in packages]
    if options.rust_target:
        command.append(f"--target={options.rust_target}")
    environment = dict(os.environ)
    if options.llvm_configs:
        environment.setdefault("LIBCLANG_PATH", options.libclang)
        environment["AMDGCN_LLVM_CONFIGS"] = os.pathsep.join(options.llvm_configs)
    # Cargo looks for .cargo/config.toml, which names vendored crates, from the folder that it runs in.
    report = subprocess.run(command, check=True, cwd=ROOT, env=environment, stdout=subprocess.PIPE).stdout
    folders = [Path(message["out_dir"]) for message in map(json.loads, report.splitlines()) if "out_dir" in message]
    adapters = {path.name: path for folder in folders for path in folder.glob("adapter-*.o")}
    profile = "debug" if options.profile == "dev" else options.profile
    return Path(options.target_dir, options.rust_target, profile), adapters


def isolate(options: argparse.Namespace, archive: Path, exports: list[str], output: Path) -> None:
    """Links what the exports need of the archive into one object, and makes all its other symbols local."""
    roots = [f"-Wl,--undefined={name}" for name in exports]
    # A section group would be merged with its namesake in other Rust code, from under our local symbols.
    partial_link = ["-r", "-nostdlib", "-Wl,--gc-sections,--force-group-allocation"]
    subprocess.run([*options.cc, *partial_link, *roots, archive, "-o", output], check=True)
    keep = [f"--keep-global-symbol={name}" for name in exports]
    bitcode = ["--remove-section=.llvmbc", "--remove-section=.llvmcmd"]
    # The link leaves the imports of the code that it dropped, and makes the weak ones strong. Other Rust code in the
    # same program would then need functions that the C library may lack. Names of Rust's own stay, for debuggers.
    unused = [f"--strip-unneeded-symbol={pattern}" for pattern in ("!amdgcn_*", "!_R*", "!_ZN*", "*")]
    subprocess.run([options.objcopy, "--wildcard", *keep, *bitcode, *unused, output], check=True)


def sources(artefact: Path) -> list[str]:
    """From the depfile that Cargo leaves beside an artefact, with its spaces still escaped."""
    _, names = artefact.with_suffix(".d").read_text(encoding="utf-8").split(": ", 1)
    return re.split(r"(?<!\\)\s+", names.strip())


def copy(artefact: Path, output: Path) -> None:
    """As a new file, since the old one may be running."""
    output.unlink(missing_ok=True)
    shutil.copy(artefact, output)


def main() -> None:
    options = command_line()
    plugin_files = [output for output in options.outputs if PLUGIN_FILES.fullmatch(output.name)]
    program, *objects = (output for output in options.outputs if output not in plugin_files)
    packages = ["amdgcn-cli", *(f"lib{output.stem}" for output in objects), *(PLUGIN_PACKAGES if plugin_files else [])]
    results, adapters = build(options, packages)

    copy(results / program.name, program)
    inputs = sources(results / program.name)
    others = [ROOT / "Cargo.toml", ROOT / "Cargo.lock", *ROOT.glob("crates/*/Cargo.toml")]
    for output in objects:
        archive = results / f"lib{output.stem.replace('-', '_')}_c.a"
        declarations = ROOT / "include" / f"{output.stem}.h"
        isolate(options, archive, sorted(header.functions(declarations)), output)
        inputs += sources(archive)
        others.append(declarations)
    for output in plugin_files:
        artefact = adapters.get(output.name, results / output.name.replace("-", "_"))
        copy(artefact, output)
        inputs += [] if output.name in adapters else sources(artefact)
    inputs += [str(path).replace(" ", "\\ ") for path in others]
    options.depfile.write_text(f"{program}: {' '.join(sorted(set(inputs)))}\n", encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
