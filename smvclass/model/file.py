"""The model file, as docs/model-files.md lays it out."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..errors import ModelError
from ..record import FIELDS, HEADS, Feature, Stage
from .constants import Adaptation, Constants, Decision, Mmcd, Rule, Vad
from .weights import Context, Gmm, Inputs, Integers, Matrix, Svm, padded

if TYPE_CHECKING:
    from .model import Model

MAGIC = b"SMVM"
VERSION = 1
MAX_FILE_BYTES = 16 << 20

_SVM_SCALARS = "<ihhii"
_GROUPS = {field.group: field for field in FIELDS.values() if field.group is not None}
_C = TypeVar("_C", bound=Constants)


def _words(*arrays: ArrayLike) -> bytes:
    return b"".join(np.asarray(values).astype("<i2").tobytes() for values in arrays)


def _constants(constants: Constants) -> bytes:
    pairs = zip(constants.formats().values(), constants.fixed().values(), strict=True)
    return b"".join(struct.pack(form.code, value) for form, value in pairs)


def _inputs(inputs: Inputs) -> bytes:
    ids = [(feature.field.group or 0) * 256 + feature.index for feature in inputs.features]
    return _words(len(inputs), np.column_stack([ids, inputs.centres, inputs.gains, inputs.shifts]))


def _context(context: Context) -> bytes:
    matrices = b"".join(
        _words(matrix.fraction_bits) + matrix.weights.astype("i1").tobytes()
        for matrix in (context.dense, context.input, context.recurrent, context.gate)
    )
    sizes = _words(context.hidden, context.units)
    return _inputs(context.inputs) + sizes + matrices + _words(context.bias_q10)


def _sections(model: Model) -> Iterator[tuple[bytes, bytes]]:
    head = model.head
    yield b"STAG", _words(int(model.stages))
    yield b"VAD ", _constants(model.vad)
    if model.stages & Stage.SPECTRUM:
        yield b"MMCD", _words(list(model.mmcd.fixed().values()), model.mmcd.range_hops)
    if model.context:
        yield b"CTXT", _context(model.context)
    if isinstance(head, Rule):
        yield b"RULE", _constants(head)
    else:
        yield b"FEAT", _inputs(head.inputs)
    if isinstance(head, Svm):
        scalars = struct.pack(_SVM_SCALARS, *list(head.fixed().values())[:5])
        yield b"SVM ", scalars + _constants(head.adaptation) + _words(head.vectors, head.weights)
    if isinstance(head, Gmm):
        yield b"GMM ", _words(head.speech_components, head.music_components, head.components)
    yield b"DECN", _constants(model.decision)
    yield b"NOTE", model.description.encode(errors="replace")


def encode(model: Model) -> bytes:
    body = MAGIC + struct.pack("<I", VERSION)
    for tag, payload in _sections(model):
        body += tag + struct.pack("<I", len(payload)) + payload
    if len(body) + 4 > MAX_FILE_BYTES:
        raise ModelError(f"a model file holds at most {MAX_FILE_BYTES >> 20} MiB")
    return body + struct.pack("<I", zlib.crc32(body))


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.rest = memoryview(data)
        self.opened: list[_Reader] = []

    def take(self, size: int) -> bytes:
        if not 0 <= size <= len(self.rest):
            raise ModelError("damaged model: a section is shorter than its contents")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return bytes(taken)

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def array(self, rows: int, columns: int, dtype: str = "<i2") -> Integers:
        if min(rows, columns) <= 0:
            raise ModelError("damaged model: an array has no size")
        data = self.take(rows * columns * np.dtype(dtype).itemsize)
        return np.frombuffer(data, dtype).astype(np.int64).reshape(rows, columns)

    def section(self, tag: bytes) -> _Reader:
        if (found := self.take(4)) != tag:
            raise ModelError(f"unknown model section {found!r} where {tag!r} belongs")
        self.opened.append(_Reader(self.take(*self.unpack("<I"))))
        return self.opened[-1]

    def constants(self, kind: type[_C]) -> _C:
        return kind(*(self.unpack(f.code)[0] / 2**f.bits for f in kind.formats().values()))

    def inputs(self) -> Inputs:
        ids, centres, gains, shifts = self.array(self.unpack("<h")[0], 4).T
        return Inputs(tuple(_feature_name(int(id_)) for id_ in ids), centres, gains, shifts)


def _feature_name(feature_id: int) -> str:
    group, index = divmod(feature_id, 256)
    if group not in _GROUPS or index >= _GROUPS[group].size:
        raise ModelError(f"unknown feature ID {feature_id}: the model needs a later smvclass")
    return Feature(_GROUPS[group], index).name


def _read_mmcd(section: _Reader) -> Mmcd:
    hop_samples, order, window_hops, count = section.unpack("<4h")
    hop_ms: Any = hop_samples / 8
    ranges_ms = (section.array(count, 2) * hop_ms).tolist()
    return Mmcd(ranges_ms, hop_ms, order, window_hops * hop_ms)


def _read_context(section: _Reader) -> Context:
    inputs = section.inputs()
    hidden, units = section.unpack("<2h")
    matrices = {
        name: Matrix(section.unpack("<h")[0], section.array(*shape, "i1"))
        for name, shape in Context.shapes(len(inputs), hidden, units).items()
    }
    return Context(inputs, **matrices, bias_q10=section.array(1, hidden + 4 * units + 1)[0])


def _read_head(file: _Reader, head: int) -> Rule | Svm | Gmm:
    if head == Stage.RULE:
        return file.section(b"RULE").constants(Rule)
    inputs = file.section(b"FEAT").inputs()
    if head == Stage.GMM:
        section = file.section(b"GMM ")
        speech, music = section.unpack("<2h")
        return Gmm(inputs, speech, section.array(speech + music, Gmm.row_words(len(inputs))))
    section = file.section(b"SVM ")
    count, input_bits, weight_bits, gamma_q24, intercept_q16 = section.unpack(_SVM_SCALARS)
    adaptation = section.constants(Adaptation)
    vectors, weights = section.array(count, padded(len(inputs))), section.array(1, count)[0]
    gamma, intercept = gamma_q24 / 2**24, intercept_q16 / 2**16
    return Svm(inputs, vectors, weights, input_bits, weight_bits, gamma, intercept, adaptation)


def decode(data: bytes, model_type: type[Model]) -> Model:
    if len(data) < 12 or data[:4] != MAGIC:
        raise ModelError("not a smvclass model file")
    if len(data) > MAX_FILE_BYTES:
        raise ModelError(f"a model file holds at most {MAX_FILE_BYTES >> 20} MiB")
    if struct.pack("<I", zlib.crc32(data[:-4])) != data[-4:]:
        raise ModelError("damaged model: the checksum is wrong, so the file was cut or changed")
    file = _Reader(data[4:-4])
    if (version := file.unpack("<I")[0]) != VERSION:
        raise ModelError(f"model format {version} is unknown; this smvclass reads {VERSION}")

    stages = Stage(file.section(b"STAG").unpack("<H")[0] & 0xFFFF)
    model = model_type(
        vad=file.section(b"VAD ").constants(Vad),
        mmcd=_read_mmcd(file.section(b"MMCD")) if stages & Stage.SPECTRUM else Mmcd(),
        context=_read_context(file.section(b"CTXT")) if stages & Stage.CONTEXT else None,
        head=_read_head(file, stages & HEADS),
        decision=file.section(b"DECN").constants(Decision),
        extra_stages=stages,
        description=(note := file.section(b"NOTE")).take(len(note.rest)).decode(errors="replace"),
    )
    if any(len(reader.rest) for reader in (file, *file.opened)):
        raise ModelError("damaged model: a section is longer than its contents")
    if model.stages != stages:
        raise ModelError("damaged model: its stages do not match its sections")
    return model
