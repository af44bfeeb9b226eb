"""Fits the recurrent context stage. This is the only module that needs PyTorch."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import trange

from ..api import features
from ..errors import TrainingError
from ..labels import UNLABELLED
from ..model import Context, Inputs, Model
from ..model.quantise import quantise_inputs, quantise_matrix
from ..model.weights import CONTEXT_INPUT_LIMIT
from ..record import Feature, Records
from ..types import RATE_HZ, Label

try:
    import torch
except ImportError:
    raise TrainingError(
        "refitting the context stage needs PyTorch: install smvclass with the `context` extra"
    ) from None

CHUNK_FRAMES = 250  # gradients reach this far back; the state runs on from chunk to chunk
WEIGHT_LIMIT = 127 / 64
ROUNDED_SHARE = 0.15  # of the steps, at the end, see the weights as the core will


class Example(NamedTuple):
    """One programme, a row a frame."""

    values: NDArray[np.int16]  # the context stage's features, as the core's integers
    targets: NDArray[np.float16]  # speech (1) or music (0); sound (1) or noise (0)
    weights: NDArray[np.float16]  # of those two targets


@dataclasses.dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int = 96
    learning_rate: float = 0.01
    weight_decay: float = 0.02
    seed: int = 0


def feature_values(records: Records, names: Sequence[str]) -> NDArray[np.int16]:
    return np.column_stack([Feature.named(name).of(records) for name in names])


def standardising_inputs(names: Sequence[str], values: NDArray[np.int16]) -> Inputs:
    steps = np.array([2.0 ** -Feature.named(name).field.fraction_bits for name in names])
    return quantise_inputs(names, values.mean(axis=0) * steps, 256 / (values.std(axis=0) * steps))


class Network:
    """The context stage in floating point. A linear readout of the first `head_units` units stands
    in for the SVM, which is fitted on them afterwards."""

    def __init__(self, inputs: Inputs, hidden: int, units: int, head_units: int) -> None:
        self.inputs = inputs
        self.dense = torch.nn.Linear(len(inputs), hidden)
        self.gru = torch.nn.GRU(hidden, units)
        self.gate = torch.nn.Linear(units, 1)
        self.head = torch.nn.Linear(head_units, 1)
        self.modules = torch.nn.ModuleList([self.dense, self.gru, self.gate, self.head])
        self.matrices = [self.dense.weight, self.gru.weight_ih_l0, self.gru.weight_hh_l0]
        # Memories from one frame to most of a second, the longest among the head's units.
        self.gru.bias_hh_l0.data[units : 2 * units] = torch.linspace(3.5, -1, units)

    @classmethod
    def from_context(cls, context: Context) -> Network:
        hidden, units = context.hidden, context.units
        network = cls(context.inputs, hidden, units, units)
        stored = (context.dense, context.input, context.recurrent, context.gate)
        for weights, matrix in zip([*network.matrices, network.gate.weight], stored, strict=True):
            weights.data[:] = torch.tensor(
                matrix.weights[:, : weights.shape[1]] / 2**matrix.fraction_bits
            )
        biases = torch.tensor(context.bias_q10 / 1024).split([hidden, 3 * units, units, 1])
        network.dense.bias.data[:], network.gru.bias_ih_l0.data[:] = biases[:2]
        network.gru.bias_hh_l0.data[:] = torch.cat([torch.zeros(2 * units), biases[2]])
        network.gate.bias.data[:] = biases[3]
        network.head.weight.data[:] = 0
        return network

    def to_context(self) -> Context:
        new, old = self.gru.bias_ih_l0.data.clone(), self.gru.bias_hh_l0.data
        gates = 2 * self.gru.hidden_size
        new[:gates] += old[:gates]
        biases = [self.dense.bias.data, new, old[gates:], self.gate.bias.data]
        dense, new_weights, recurrent, gate = (
            quantise_matrix(weights.data.numpy()) for weights in (*self.matrices, self.gate.weight)
        )
        bias_q10 = np.rint(torch.cat(biases).numpy() * 1024).astype(int)
        return Context(self.inputs, dense, new_weights, recurrent, gate, bias_q10)

    def scaled(self, values: NDArray[np.int16]) -> Any:
        slopes = torch.tensor(self.inputs.gains / 2.0**self.inputs.shifts / 256).float()
        x = torch.from_numpy(values).float().sub_(torch.tensor(self.inputs.centres)).mul_(slopes)
        return x.clamp_(-CONTEXT_INPUT_LIMIT / 256, CONTEXT_INPUT_LIMIT / 256)

    def logits(self, x: Any, state: Any = None) -> tuple[Any, Any]:
        """Both targets' log odds for inputs of shape (frames, batch, features), and the state."""
        states, state = self.gru(self.dense(x).clamp(0, 16), state)
        speech = self.head(states[..., : self.head.in_features])
        return torch.cat([speech, self.gate(states)], dim=-1), state

    @contextmanager
    def rounded(self, enabled: bool) -> Iterator[None]:
        """Gradients taken inside are those of the quantised weights."""
        exact = [weights.data.clone() for weights in self.matrices]
        for weights in self.matrices if enabled else ():
            matrix = quantise_matrix(weights.data.numpy())
            fixed = matrix.weights[:, : weights.shape[1]]
            weights.data[:] = torch.tensor(fixed / 2**matrix.fraction_bits)
        yield
        for weights, values in zip(self.matrices, exact, strict=True):
            weights.data[:] = values


def _chunks(
    examples: Sequence[Example], batch: int, rng: np.random.Generator
) -> Iterator[tuple[Example, NDArray[np.bool_]]]:
    """Each column of a batch plays through programmes. The flags mark those that start anew."""
    lengths = np.array([len(example.values) for example in examples])
    playing = rng.integers(len(examples), size=batch)
    at = rng.integers(lengths[playing]) // CHUNK_FRAMES * CHUNK_FRAMES
    fresh = np.ones(batch, bool)
    while True:
        empty: list[Any] = [
            np.zeros((CHUNK_FRAMES, batch, a.shape[1]), a.dtype) for a in examples[0]
        ]
        chunk = Example(*empty)
        for column, (index, start) in enumerate(zip(playing, at, strict=True)):
            for target, source in zip(chunk, examples[index], strict=True):
                part = source[start : start + CHUNK_FRAMES]
                target[: len(part), column] = part
        yield chunk, fresh
        at += CHUNK_FRAMES
        fresh = at >= lengths[playing]
        playing[fresh], at[fresh] = rng.integers(len(examples), size=fresh.sum()), 0


def fit(network: Network, examples: Sequence[Example], schedule: Schedule) -> None:
    """Trains in place, by truncated back-propagation through time."""
    rate, steps = schedule.learning_rate, schedule.steps
    rest = [p for p in network.modules.parameters() if not any(p is m for m in network.matrices)]
    optimisers = [
        torch.optim.Muon(
            network.matrices, rate, schedule.weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(rest, rate, weight_decay=0),
    ]
    chunks = _chunks(examples, schedule.batch, np.random.default_rng(schedule.seed))
    state = torch.zeros(1, schedule.batch, network.gru.hidden_size)
    for step in trange(steps, desc="context", unit="step", disable=None, leave=False):
        chunk, fresh = next(chunks)
        x = network.scaled(chunk.values)
        targets, weights = (torch.from_numpy(array).float() for array in chunk[1:])
        network.modules.zero_grad()
        with network.rounded(step >= (1 - ROUNDED_SHARE) * steps):
            logits, state = network.logits(x, state.detach() * torch.from_numpy(~fresh)[:, None])
            loss: Any = torch.nn.functional.binary_cross_entropy_with_logits(
                logits, targets, weights
            )
            loss.backward()
        torch.nn.utils.clip_grad_norm_(network.modules.parameters(), 0.25)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(
                (step + 1) / 50, 1, 1.5 * (1 - step / steps)
            )
            optimiser.step()
        for matrix in network.matrices:
            matrix.data.clamp_(-WEIGHT_LIMIT, WEIGHT_LIMIT)


def refit(
    programmes: Sequence[tuple[NDArray[np.int16], NDArray[np.uint8]]],
    base: Model,
    seed: int = 0,
    steps: int = 300,
) -> Model:
    """Tunes `base`'s context stage on labelled samples. Its head must then be fitted again.

    The steps are few and small, so that what the data lacks, such as call tones, is not unlearnt.
    """
    if base.context is None:
        raise TrainingError("the base model has no context stage to refit")
    names, examples = base.context.inputs.names, []
    for pcm, labels in programmes:
        records = features(pcm, RATE_HZ, base, names=[*names, "gate_open"]).raw
        known = labels != UNLABELLED
        sound = np.where(known, labels != Label.SILENCE, records["gate_open"])
        targets = np.column_stack([labels == Label.SPEECH, sound]).astype(np.float16)
        weights = np.column_stack([known & (sound > 0), np.ones(len(labels))]).astype(np.float16)
        examples.append(Example(feature_values(records, names), targets, weights))
    if not examples:
        raise TrainingError("there is no audio to refit the context stage on")
    torch.manual_seed(seed)
    network = Network.from_context(base.context)
    fit(network, examples, Schedule(steps, 32, learning_rate=0.004, weight_decay=0, seed=seed))
    return dataclasses.replace(base, context=network.to_context())
