"""Rebuild the shipped tracking weights: `python tools/fit_tracking.py ../shared/data`."""

import sys
from pathlib import Path

from firststory.detection.tracking import model
from firststory.detection.tracking.training import fit

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    files = [file for kind in ("storylines", "events") for file in sorted(Path(sys.argv[1], kind).glob("*-train.*"))]
    for encoder in (None, "minilm"):
        model.save(fit(files, encoder), model.shipped_path(encoder is not None))
