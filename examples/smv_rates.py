"""Chooses an SMV-style bit rate for each frame, and reports the average under each model.

    python examples/smv_rates.py call.wav

The four rates are SMV's. The rule that picks among them is our own, not that of 3GPP2 C.S0030.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import smvclass
from smvclass import Features, Label
from smvclass.model import BUNDLED

RATES_KBPS = FULL, HALF, QUARTER, EIGHTH = 8.55, 4.0, 2.0, 0.8
NEEDED = ("label", "energy_db", "pitch_corr", "pitch_lag")

ONSET_DB = 6
VOICED_CORR = 0.5
STEADY_CORR = 0.75
STEADY_LAG_CHANGE = 0.1


def choose_rates(frames: Features) -> NDArray[np.float64]:
    """Each frame's rate in kbit/s, from that frame and the one before it."""
    label, energy_db, corr, lag = (frames[name] for name in NEEDED)
    onset = np.diff(energy_db, prepend=-np.inf) > ONSET_DB
    steady = (corr > STEADY_CORR) & (abs(np.diff(lag, prepend=0)) <= STEADY_LAG_CHANGE * lag)
    first_that_holds = (
        (label == Label.SILENCE, EIGHTH),
        (label == Label.MUSIC, FULL),  # a speech coder's cheaper modes ruin music
        (onset, FULL),
        (steady, HALF),  # the last pitch period predicts this one
        (corr < VOICED_CORR, QUARTER),  # shaped noise will do
    )
    rates = np.full(len(label), FULL)
    for holds, rate in reversed(first_that_holds):
        rates[holds] = rate
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("audio")
    parser.add_argument("models", nargs="*", default=BUNDLED, help="names or files; all bundled")
    arguments = parser.parse_args()
    print(f"{'model':<10} {'kbit/s':>7} {'full':>7} {'half':>7} {'quarter':>7} {'eighth':>7}")
    for model in arguments.models:
        try:
            rates = choose_rates(smvclass.features(arguments.audio, model=model, names=NEEDED))
        except smvclass.Error as error:
            parser.exit(1, f"{error}\n")
        if not len(rates):
            parser.exit(1, f"{arguments.audio} holds no audio\n")
        shares = (f"{np.mean(rates == rate):>7.1%}" for rate in RATES_KBPS)
        print(f"{model:<10} {rates.mean():>7.2f}", *shares)


if __name__ == "__main__":
    main()
