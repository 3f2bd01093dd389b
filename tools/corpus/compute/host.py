"""Running tools and getting Debian's packages."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path


class Skip(Exception):
    """This program is left out, for the reason given."""


def run(*command: str | Path, cwd: Path | None = None, stdin: str | None = None) -> str:
    try:
        # On some R600 programs llc never stops, and takes all the memory there is.
        done = subprocess.run(
            ["prlimit", f"--as={3 << 30}", *command],
            cwd=cwd,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
        )
    except subprocess.TimeoutExpired:
        raise Skip(f"{command[0]}: timed out") from None
    if done.returncode:
        reason = re.search(r"(?:error|ERROR|^E): (.*)", done.stderr, re.M)
        raise Skip(f"{command[0]}: {reason[1][:120] if reason else 'crashed'}")
    return done.stdout


def install(packages: Sequence[str]) -> None:
    def present(name: str) -> bool:
        query = ["dpkg-query", "-Wf", "${db:Status-Status}", name]
        return subprocess.run(query, capture_output=True, text=True).stdout == "installed"

    if missing := [name for name in packages if not present(name)]:
        apt = ["sudo"] * (os.geteuid() != 0) + ["apt-get", "-o", "DPkg::Lock::Timeout=300"]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], check=True)


def unpack(package: str, out: Path) -> Path:
    """The files of a Debian package, without installing it or its dependencies."""
    folder = out / "debs" / package
    if not (folder / "usr").is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder
