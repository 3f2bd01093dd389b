"""What a C header of ours declares."""

import re
from pathlib import Path


def functions(header: Path) -> set[str]:
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", header.read_text(encoding="utf-8"), flags=re.DOTALL)
    return set(re.findall(r"\b(amdgcn_\w+)\s*\((?!\*)", code))
