import numpy as np
import pytest

from firststory.kernels.sorted_keys import rows_of


@pytest.mark.parametrize("table", [[], [0], [7, 7, 7], [1, 2, 2, 3, 2**64 - 1], np.arange(500) ** 3 // 1000])
def test_rows_match_a_plain_comparison_however_the_keys_are_spread(table):
    table = np.array(table, np.uint64)
    keys = np.concatenate([table[::-1], table + 1, np.array([0, 7, 2**64 - 2], np.uint64)])
    np.testing.assert_equal(rows_of(table, keys), np.nonzero(keys[:, None] == table))
