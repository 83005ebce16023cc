"""SMART's term weighting schemes, named by three letters such as "ltc"."""

import math
import re

from firststory.errors import OptionError
from firststory.kernels import step

NATURAL, LOGARITHMIC, AUGMENTED, BINARY = range(4)


def parse_weighting(scheme: str) -> tuple[int, bool]:
    """How a scheme scales term frequency, and whether it multiplies by IDF."""
    if not isinstance(scheme, str) or not re.fullmatch("[nlab][nt]c", scheme):
        raise OptionError(
            f'weighting is {scheme!r}. Give three of SMART\'s letters, as in "ltc": term frequency n (natural), '
            "l (logarithmic), a (augmented) or b (binary); then t (with IDF) or n (without); then c (cosine)."
        )
    return "nlab".index(scheme[0]), scheme[1] == "t"


@step
def frequency_weight(scaling: int, count: int, highest: int) -> float:
    if scaling == LOGARITHMIC:
        return 1.0 if count == 1 else 1.0 + math.log2(count)
    if scaling == AUGMENTED:
        return 0.5 + 0.5 * count / highest
    return float(count) if scaling == NATURAL else 1.0
