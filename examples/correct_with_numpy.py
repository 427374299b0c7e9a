#!/usr/bin/env python3
"""Corrects a 16-bit depth frame with NumPy alone.

Usage: correct_with_numpy.py CORRECTION.json UNIT_MM FRAME.npy CORRECTED.npy
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def lookup_table(correction: Path, unit_mm: float) -> NDArray[np.uint16]:
    """The corrected count for each of the 65536. Holes and readings out of range map to themselves."""
    table = json.loads(correction.read_text(encoding="utf-8"))["table"]
    counts = np.arange(65536, dtype=np.uint16)
    corrected_mm = np.interp(counts * unit_mm, table["reading_mm"], table["corrected_mm"], left=np.nan, right=np.nan)
    usable = ~np.isnan(corrected_mm) & (counts > 0) & (counts < 65535)
    counts[usable] = np.clip(np.floor(corrected_mm[usable] / unit_mm + 0.5), 1, 65534)
    return counts


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    lookup = lookup_table(Path(sys.argv[1]), float(sys.argv[2]))
    np.save(sys.argv[4], lookup[np.load(sys.argv[3])])
