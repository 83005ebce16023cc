import json
import math

import numpy as np
from safetensors.numpy import save_file

from firststory.detection.bert import Bert

WIDTH, HEADS, LAYERS = 32, 4, 2
CONFIG = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS, "layer_norm_eps": 1e-12}


def random_weights():
    chance, weights = np.random.default_rng(0), {}
    for table in "word", "position", "token_type":
        weights[f"embeddings.{table}_embeddings.weight"] = chance.normal(size=(20, WIDTH))
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for part in "self.query", "self.key", "self.value", "output.dense":
            shapes[f"{layer}.attention.{part}"] = WIDTH, WIDTH
        shapes |= {f"{layer}.intermediate.dense": (64, WIDTH), f"{layer}.output.dense": (WIDTH, 64)}
        shapes |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = chance.normal(len(shape) == 1, 0.15, shape)
        weights[f"{name}.bias"] = chance.normal(0, 0.3, shape[0])
    return {name: array.astype(np.float32) for name, array in weights.items()}


def plain_bert(weights, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalized(x, name):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": slice(len(ids)), "token_type": 0}
    x = normalized(sum(weights[f"embeddings.{table}_embeddings.weight"][rows[table]] for table in rows), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        shares = np.exp(query @ key.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
        attended = np.hstack(shares / shares.sum(2, keepdims=True) @ value)
        x = normalized(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = normalized(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x


def bert_of(folder, weights, **options):
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    return Bert(str(folder / "model.safetensors"), str(folder / "config.json"), "minilm", **options)


def test_the_quantised_graph_matches_a_plain_bert(tmp_path):
    weights = random_weights()
    bert = bert_of(tmp_path, weights)
    for ids in [3], [0, 19, 7, 7, 2, 11]:
        np.testing.assert_allclose(bert.token_vectors(ids), plain_bert(weights, ids), atol=0.08)


def test_an_adapter_changes_its_layer_of_a_classifier(tmp_path):
    weights, layer, ids = random_weights(), "encoder.layer.1.output.dense", [0, 19, 7, 2]
    up, down = (np.random.default_rng(1).normal(0, 0.3, shape) for shape in ((WIDTH, 2), (2, 64)))
    published = {f"bert.{name}": array for name, array in weights.items()}
    bert = bert_of(tmp_path, published, adapter={f"{layer}.up": up, f"{layer}.down": down}, first_only=True)
    weights[f"{layer}.weight"] += up @ down
    np.testing.assert_allclose(bert.token_vectors(ids), plain_bert(weights, ids)[:1], atol=0.08)
