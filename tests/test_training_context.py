import numpy as np
import pytest

import smvclass
from smvclass import Label, Model, TrainingError
from smvclass.labels import frame_truth, read_labels

from .support import DEMO, demo_pcm

torch = pytest.importorskip("torch", reason="needs the `context` extra")

from smvclass.training import context  # noqa: E402

PCM = demo_pcm()
DEFAULT = Model.load("default")


def test_the_integer_stage_tracks_pytorch():
    network = context.Network.from_context(DEFAULT.context)
    analysed = smvclass.features(PCM, 8000)
    values = context.feature_values(analysed.raw, DEFAULT.context.inputs.names)
    logits, _ = network.logits(network.scaled(values[:, None]))
    assert abs(analysed["gate"] - logits[:, 0, 1].detach().numpy()).mean() < 0.05


def test_weights_survive_the_round_trip():
    same = DEFAULT.replace(context=context.Network.from_context(DEFAULT.context).to_context())
    assert same.to_bytes() == DEFAULT.to_bytes()


def test_a_refit_learns_the_users_labels():
    """Here the user calls the demo's music noise."""
    truth = frame_truth(read_labels(DEMO.with_suffix(".txt")), -(-len(PCM) // 160))
    music, speech = truth == Label.MUSIC, truth == Label.SPEECH
    tuned = context.refit([(PCM, np.where(music, 0, truth))], DEFAULT)
    before, after = (smvclass.classify(PCM, 8000, model).active for model in (DEFAULT, tuned))
    assert after[music].mean() < 0.2 < 0.9 < before[music].mean()
    assert after[speech].mean() > 0.8


def test_a_refit_needs_a_context_stage():
    with pytest.raises(TrainingError, match="no context stage"):
        context.refit([], Model.load("svm"))
