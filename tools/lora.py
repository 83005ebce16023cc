"""Fit the cross-encoder's adapter with PyTorch. `firststory.detection.cross_encoder` runs the same network."""

import json
import random
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch.nn import functional

from firststory.detection.cross_encoder import BASE, PAIR_TOKENS, shared_tokens
from firststory.detection.hub import files_of, tokenizer_of

RANK, RATE, WARM_UP_STEPS, BATCH, SORTED_BATCHES = 32, 1e-3, 50, 32, 50
SHARED_SCALE = 0.1
"""The embedding of shared tokens moves this much slower than the other weights, as embeddings are small."""
TASK_WEIGHTS = (1.0, 0.3)
"""One event, and one storyline. The second is only trained: it tells near misses from unrelated pairs."""


class Network:
    def __init__(self, weights_file: str, config_file: str) -> None:
        self.config = json.loads(Path(config_file).read_bytes())
        weights = {name.removeprefix("bert."): value for name, value in load_file(weights_file).items()}
        self.weights = {name: value if "_embeddings" in name else value.bfloat16() for name, value in weights.items()}
        width, tasks = self.config["hidden_size"], len(TASK_WEIGHTS)
        self.adapter = {"shared": torch.zeros(width), "head": torch.zeros(tasks, width), "bias": torch.zeros(tasks)}
        for name, matrix in weights.items():
            if name.startswith("encoder") and matrix.ndim == 2:
                layer, (outputs, inputs) = name.removesuffix(".weight"), matrix.shape
                self.adapter[f"{layer}.down"] = torch.randn(RANK, inputs) / inputs**0.5
                self.adapter[f"{layer}.up"] = torch.zeros(outputs, RANK)
        for value in self.adapter.values():
            value.requires_grad_()

    def log_odds(self, pairs: list) -> torch.Tensor:
        length = -(-max(map(len, pairs)) // 8) * 8  # few shapes, since PyTorch prepares a kernel for each
        ids, sides, shared = (
            torch.tensor([[*row, *[0] * (length - len(row))] for row in rows])
            for rows in zip(*((pair.ids, pair.type_ids, shared_tokens(pair)) for pair in pairs), strict=True)
        )
        rows = {"word": ids, "position": slice(length), "token_type": sides}
        embedded = sum(self.weights[f"embeddings.{table}_embeddings.weight"][rows[table]] for table in rows)
        embedded = embedded + shared[..., None] * self.adapter["shared"] * SHARED_SCALE
        hidden, layers = self._normalized(embedded.bfloat16(), "embeddings"), self.config["num_hidden_layers"]
        for number in range(layers):
            own = hidden[:, :1] if number == layers - 1 else hidden
            hidden = self._layer(own, hidden, (ids > 0)[:, None, None], f"encoder.layer.{number}")
        return functional.linear(hidden[:, 0].float(), self.adapter["head"], self.adapter["bias"])

    def _layer(self, hidden: torch.Tensor, attended_to: torch.Tensor, mask: torch.Tensor, name: str) -> torch.Tensor:
        heads = (self.config["num_attention_heads"], -1)
        parts = (
            self._dense(tokens, f"{name}.attention.self.{part}").unflatten(2, heads).transpose(1, 2)
            for part, tokens in {"query": hidden, "key": attended_to, "value": attended_to}.items()
        )
        attended = functional.scaled_dot_product_attention(*parts, mask).transpose(1, 2).flatten(2)
        update = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normalized(hidden + update, f"{name}.attention.output")
        update = self._dense(functional.gelu(self._dense(hidden, f"{name}.intermediate.dense")), f"{name}.output.dense")
        return self._normalized(hidden + update, f"{name}.output")

    def _dense(self, hidden: torch.Tensor, name: str) -> torch.Tensor:
        tokens, (down, up) = hidden.flatten(0, 1), (self.adapter[f"{name}.{way}"].bfloat16() for way in ("down", "up"))
        published = functional.linear(tokens, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        return torch.addmm(published, tokens @ down.T, up.T).unflatten(0, hidden.shape[:2])

    def _normalized(self, hidden: torch.Tensor, name: str) -> torch.Tensor:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(hidden, scale.shape, scale, bias, self.config["layer_norm_eps"])


def fit(passages: list[tuple[str, str]], labels: list[tuple[bool, ...]], rng: random.Random) -> dict:
    """One pass over pairs that are in random order. Returns the adapter's arrays."""
    torch.manual_seed(rng.randrange(2**32))
    vocabulary, config, weights = files_of(BASE, "minilm")
    network, pairs = Network(weights, config), tokenizer_of(vocabulary, PAIR_TOKENS, "minilm").encode_batch(passages)
    targets, batches = torch.tensor(labels).float(), _batches(list(map(len, pairs)), rng)
    optimizer, losses = torch.optim.AdamW(network.adapter.values(), RATE, fused=True), []
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / WARM_UP_STEPS, 1 - step / len(batches))
        log_odds = network.log_odds([pairs[at] for at in batch])
        loss = functional.binary_cross_entropy_with_logits(log_odds, targets[batch], reduction="none").mean(0)
        (loss @ torch.tensor(TASK_WEIGHTS)).backward()
        torch.nn.utils.clip_grad_norm_(network.adapter.values(), 1)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss[0].item())
        if len(losses) % 100 == 0:
            print(f"step {len(losses)} of {len(batches)}: loss {sum(losses[-100:]) / 100:.3f}", flush=True)
    adapter = network.adapter
    adapter |= {"shared": adapter["shared"] * SHARED_SCALE, "head": adapter["head"][0], "bias": adapter["bias"][0]}
    return {name: value.detach().half().numpy() for name, value in adapter.items()}


def _batches(lengths: list[int], rng: random.Random) -> list[list[int]]:
    """Pairs of about one length go together, to spare padding."""
    order = sorted(range(len(lengths)), key=lambda at: (at // (BATCH * SORTED_BATCHES), lengths[at]))
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    return rng.sample(batches, len(batches))
