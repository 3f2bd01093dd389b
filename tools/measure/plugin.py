"""What the measures of the LLVM plugin share."""

from collections import Counter
from pathlib import Path

from common import AMDGCN

EXEC = [str(Path(AMDGCN).resolve()), "exec", "--"]


def verdicts(log: Path) -> Counter[str]:
    """Counts the lines of the plugin's log by their first word, and prints the fallbacks."""
    lines = log.read_text().splitlines() if log.exists() else []
    print(*(f"{line}\n" for line in sorted(set(lines)) if not line.startswith("compiled")), sep="", end="")
    return Counter(line.split()[0] for line in lines)
