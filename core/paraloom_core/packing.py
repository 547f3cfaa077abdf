"""Refusing a small file that would fill the memory when unpacked."""

from pathlib import Path

from paraloom_core import limits
from paraloom_core.errors import file_error


def check_packing(path: Path, unpacked: int, packed: int, harmless: int = limits.HARMLESS_BYTES) -> None:
    """Refuse a file that unpacks to far more than real text does, unless that is a harmless size."""
    if unpacked > max(limits.PACKING * packed, harmless):
        problem = f"it unpacks to {unpacked // limits.MIB:,} MB or more, nearly all of it empty or repeated."
        raise file_error(path, None, f"{problem} Copy what you need into a new file, or save it as CSV or plain text.")
