import io

import numpy as np
import pytest

import firststory
from firststory.core.errors import InputError
from firststory.detection import snapshot
from firststory.detection.linker.model import with_inputs
from firststory.detection.linker.network import batch_log_odds


def test_a_model_gives_the_same_odds_once_inputs_are_added():
    model, chance = firststory.Model.shipped(reads_vectors=False), np.random.default_rng(0)
    first, *_, last = model.INPUTS
    wider = {"new": 2, **model.INPUTS, first: model.INPUTS[first] + 1}
    rows = chance.random((5, sum(wider.values())), np.float32)
    old_rows = np.delete(rows, [0, 1, 2 + model.INPUTS[first]], axis=1)
    widened = with_inputs(model.networks, model.INPUTS, wider)
    np.testing.assert_allclose(batch_log_odds(widened[0], rows), batch_log_odds(model.networks[0], old_rows), rtol=1e-4)
    with pytest.raises(InputError, match=f'"{last}".*Upgrade'):
        with_inputs(model.networks, model.INPUTS, {name: n for name, n in model.INPUTS.items() if name != last})


def test_saved_records_are_matched_by_field():
    saved = np.array([(1, [2, 3])], [("size", "i4"), ("facts", "f4", 2)])
    [record] = snapshot.as_type(saved, np.dtype([("added", "u1"), ("facts", "f4", 3), ("size", "i8")]))
    assert (record["added"], record["facts"].tolist(), record["size"]) == (0, [2, 3, 0], 1)


def test_any_flipped_bit_is_harmless_or_a_clear_error():
    arrays = {"first": np.arange(3), "second": np.arange(4)}
    snapshot.write(whole := io.BytesIO(), "detector", 1, {"ids": [7]}, arrays)
    refused = 0
    for at in range(len(whole.getvalue())):
        for bit in (1, 32):
            damaged = bytearray(whole.getvalue())
            damaged[at] ^= bit
            try:
                header, read = snapshot.read(io.BytesIO(damaged), "detector", 1)
            except InputError:
                refused += 1
            else:
                assert (header["ids"], {name: list(read[name]) for name in read}) == (
                    [7],
                    {"first": [0, 1, 2], "second": [0, 1, 2, 3]},
                )
    assert refused > 1000
