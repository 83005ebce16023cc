"""The paper's equations. Kernels compile them, and the public similarities run the very same code as plain Python."""

import math

from firststory.kernels.compiler import Array, step

PLACES, NAMES, TERMS, TIMES = range(4)
CLASSES = 4
CLASS_WEIGHTS, REWARD, PENALTY, ALPHA = (2.0, 2.0, 0.8, 1.0), 1.5, 0.5, 0.99
_LEAST_DIVERGENCE = 1e-9


@step
def share_of(part: float, whole: float) -> float:
    """Equation 2, given the weight of what two stories share and the weight of them both."""
    return min(part / whole, 1.0) if whole > 0 else 0.0


@step
def overlap(first: int, last: int, other_first: int, other_last: int) -> float:
    """Equation 3, for intervals that include their first and last day."""
    common = min(last, other_last) - max(first, other_first) + 1
    return 2 * common / (last - first + other_last - other_first + 2) if common > 0 else 0.0


@step
def common_path(path: Array, other: Array) -> float:
    """Equation 6, for paths of one length with -1 at each level that a place lacks."""
    common = levels = 0
    alike = True
    for level in range(len(path)):
        alike &= path[level] == other[level]
        common += alike & (path[level] >= 0)
        levels += int(path[level] >= 0) + int(other[level] >= 0)
    return 1.0 if alike else common / levels


@step
def best_path(paths: Array, bounds: Array, place: int, other: int) -> float:
    """Equation 6 for two rows of the gazetteer. Place `p` has the paths `paths[bounds[p] : bounds[p + 1]]`."""
    best = 0.0
    for path in range(bounds[place], bounds[place + 1]):
        for other_path in range(bounds[other], bounds[other + 1]):
            best = max(best, common_path(paths[path], paths[other_path]))
    return best


@step
def take_row(row: Array, maxima: Array) -> float:
    """Raise the maxima of a cover matrix's columns by one of its rows, and return that row's own maximum."""
    best = 0.0
    for column in range(len(row)):
        maxima[column], best = max(maxima[column], row[column]), max(best, row[column])
    return best


@step
def mean_cover(covers: Array) -> float:
    """Equations 4 and 7, given the best cover of every expression on either side."""
    total = 0.0
    for cover in covers:
        total += cover
    return share_of(total, float(len(covers)))


@step
def covered_similarity(covers: Array, weights: Array) -> float:
    """Equations 5 and 8. An expression enters the intersection in proportion to its best cover."""
    shared = whole = 0.0
    for at in range(len(covers)):
        shared += covers[at] * weights[at]
        whole += weights[at]
    return mean_cover(covers) * share_of(shared, whole)


@step
def distribute(similarities: Array, out: Array) -> None:
    """Make the four similarities a distribution: a quarter of each, and then the remainder."""
    remainder = 1.0
    for at in range(CLASSES):
        out[at] = similarities[at] / CLASSES
        remainder -= out[at]
    out[CLASSES] = max(remainder, 0.0)


@step
def skew(observed: Array, model: Array, alpha: float) -> float:
    """Equations 9 and 10."""
    divergence = 0.0
    for at in range(len(model)):
        if model[at] > 0:
            divergence += model[at] * math.log(model[at] / (alpha * observed[at] + (1 - alpha) * model[at]))
    return max(divergence, 0.0)


@step
def divergence_ratio(similarities: Array, yes: Array, no: Array, observed: Array) -> float:
    """Equation 11, inverted so that it grows with likeness. `observed` is room for a distribution."""
    distribute(similarities, observed)
    from_no = skew(observed, no, ALPHA)
    # Being more alike than two stories of one event usually are must not count against a match.
    for at in range(CLASSES):
        excess = max(observed[at] - yes[at], 0.0)
        observed[at] -= excess
        observed[CLASSES] += excess
    return from_no / max(skew(observed, yes, ALPHA), _LEAST_DIVERGENCE)


@step
def weighted_sum(similarities: Array, class_weights: Array, reward: float, penalty: float) -> float:
    """Equation 12, rewarded for three positive classes and again for four, and punished for sharing no term."""
    total, positive = 0.0, 0
    for at in range(CLASSES):
        total += class_weights[at] * similarities[at]
        positive += similarities[at] > 0
    for _ in range(positive - 2):
        total *= reward
    return total if similarities[TERMS] > 0 else total * penalty
