import threading

import pytest

from firststory.core.batches import IN_FLIGHT, pipelined


def test_results_keep_their_order_and_items_are_read_on_the_callers_thread():
    readers = set()

    def items():
        for number in range(100):
            readers.add(threading.current_thread())
            yield number

    assert list(pipelined(items(), lambda number: number * 2, str)) == [str(number * 2) for number in range(100)]
    assert readers == {threading.current_thread()}


def test_reading_stays_a_few_items_ahead():
    items = iter(range(100))
    next(pipelined(items, str))
    assert next(items) <= IN_FLIGHT


@pytest.mark.parametrize("in_reading", [True, False])
def test_an_error_lets_earlier_items_out_and_no_later_one_through(in_reading):
    def checked(number):
        if number == 3:
            raise ValueError(number)
        return number

    seen, results = [], []
    items, first = (map(checked, range(20)), int) if in_reading else (range(20), checked)
    with pytest.raises(ValueError, match="3"):
        for result in pipelined(items, first, seen.append):
            results.append(result)
    assert seen == [0, 1, 2]
    assert len(results) == 3
