"""What the integrations' tests share: where the library and the `amdgcn` program come from, and how a goal is told."""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tools/corpus/graphics"))

from shaders import CACHE  # noqa: E402


def command_line(description: str | None, targets: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, metavar="DIR", help="has amdgcn and both libraries; else they are built")
    parser.add_argument("--targets", default=targets, type=lambda text: text.split(","), help=f"default: {targets}")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth case")
    parser.add_argument("--only", default="", metavar="TEXT", help="take only the cases with this in their names")
    parser.add_argument("--runs", type=int, default=3, help="timed passes, of which the best counts; 0 for none")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the modules and the objects there")
    return parser


def built(folder: Path | None) -> Path:
    """The folder that was named, or one in which this checkout has just been built."""
    if folder:
        return folder.resolve()
    folder = CACHE / "amdgcn-tools/integrations"
    if not (folder / "build.ninja").exists():
        subprocess.run(["meson", "setup", folder, ROOT, "-Dtests=false"], check=True)
    subprocess.run(["ninja", "-C", folder], check=True)
    return folder


class Goals:
    """Prints each goal with its outcome, and remembers whether one was missed."""

    def __init__(self) -> None:
        self.missed = False

    def tell(self, is_met: bool, text: str) -> None:
        self.missed |= not is_met
        print(f"{'ok    ' if is_met else 'MISSED'} {text}", flush=True)
