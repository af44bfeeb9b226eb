"""Model files and settings that every port must refuse."""

import struct
import zlib

import numpy as np

from smvclass import Model
from smvclass.model import Context, Gmm, Inputs, Matrix, Mmcd
from smvclass.record import Stage

NOT_A_MODEL, UNKNOWN_VERSION, DAMAGED = 4, 5, 6

SETTINGS = (
    *("gamma_q24 0", "gamma_q24 1677722", "bias_q16 1073741825", "bias_q16 -1073741825"),
    *("hangover_ms 10001", "host_vad 3", "lookahead_ms 5001"),
)


def with_checksum(body):
    return bytes(body) + struct.pack("<I", zlib.crc32(body))


def _patched(data, tag, offset, word):
    """With one word changed, at an offset from the payload of a section."""
    body = bytearray(data[:-4])
    struct.pack_into("<h", body, body.index(tag) + 8 + offset, word)
    return with_checksum(body)


def refused_models():
    """Each name starts with the `smv_status` that loading must give."""
    rule = Model().to_bytes()
    head = Gmm(Inputs(("mmcd_0",), [0], [1], [0]), 1, [[0, 0, 0, 1]] * 2)
    gmm = Model(head, mmcd=Mmcd(((10, 20),))).to_bytes()
    layers = {
        name: Matrix(2, np.zeros(shape, int)) for name, shape in Context.shapes(1, 8, 8).items()
    }
    context = Context(Inputs(("vad",), [0], [1], [0]), **layers, bias_q10=np.zeros(41, int))
    recurrent = Model(context=context).to_bytes()
    stages = int(Model().stages)
    cases = {
        NOT_A_MODEL: {"too-short": rule[:11], "other-magic": b"RIFF" + rule[4:]},
        UNKNOWN_VERSION: {
            "later-format": _patched(rule, b"SMVM", -4, 32767),
            "other-section": _patched(rule, b"DECN", -8, 0x5858),
            "extra-section": with_checksum(rule[:-4] + b"MORE" + bytes(4)),
            "later-feature": _patched(gmm, b"FEAT", 2, 127 * 256),
            "feature-past-its-array": _patched(gmm, b"FEAT", 2, 1),
        },
        DAMAGED: {
            "wrong-checksum": rule[:20] + bytes([rule[20] ^ 1]) + rule[21:],
            "cut-between-sections": with_checksum(rule[: rule.index(b"DECN")]),
            "cut-in-a-length": with_checksum(rule[: rule.index(b"DECN") + 6]),
            "cut-in-a-section": with_checksum(rule[: rule.index(b"DECN") + 10]),
            "no-vad": _patched(rule, b"STAG", 0, stages - Stage.VAD),
            "no-head": _patched(rule, b"STAG", 0, stages - Stage.RULE),
            "two-heads": _patched(rule, b"STAG", 0, stages + Stage.SVM),
            "negative-hangover": _patched(rule, b"DECN", 0, -1),
            "long-hangover": _patched(rule, b"DECN", 0, 10_001),
            "odd-hop": _patched(gmm, b"MMCD", 0, 100),
            "ranges-missing": _patched(gmm, b"MMCD", 6, 2),
            "features-missing": _patched(gmm, b"FEAT", 0, 2),
            "feature-of-no-stage": _patched(gmm, b"FEAT", 2, 22 * 256),
            "odd-layer": _patched(recurrent, b"CTXT", 10, 9),
            "odd-state": _patched(recurrent, b"CTXT", 12, 9),
            "components-missing": _patched(gmm, b"GMM ", 0, 2),
            "negative-shift": _patched(gmm, b"GMM ", 6, -1),
            "large-shift": _patched(gmm, b"GMM ", 6, 41),
        },
    }
    return {
        f"{status}-{name}.smv": data
        for status, files in cases.items()
        for name, data in files.items()
    }


def refused_files():
    """The settings are for a stream of the one model that loads, which has no SVM."""
    settings = "".join(f"{line}\n" for line in SETTINGS).encode()
    return {"0-valid.smv": Model().to_bytes(), "0-valid.txt": settings} | refused_models()
