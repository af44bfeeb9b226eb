"""Watches a call's 20 ms mu-law packets, and says when hold music starts and a person returns.

    python examples/hold_music.py call.ulaw

A recorded announcement is speech too, so it counts as a person until the music resumes.
"""

import argparse
from collections import deque
from typing import NamedTuple

import smvclass
from smvclass import Label

PACKET_BYTES = 160
FRAME_SECONDS = 0.02
LONGEST_GAP_SAMPLES = 60 * 8000  # a larger jump either way means that the sender's clock changed

HOLD, PERSON = "hold music started", "a person returned"

# To leave a state, this many audible frames must be nearly all of the other class. Hold takes
# longer to declare, since to miss a person costs more than to listen to some music.
FRAMES_TO_LEAVE = {PERSON: 100, HOLD: 40}
NEARLY_ALL = 0.9
FORGET_FRAMES = 70  # of silence, after which earlier sound has no say


class Event(NamedTuple):
    what: str
    seconds: float  # when that sound began, from the first packet
    noticed_seconds: float


class HoldDetector:
    """One direction of one call."""

    def __init__(self, model: str = "default") -> None:
        self._stream = smvclass.Stream(model, encoding="ulaw")
        self._next_timestamp: int | None = None
        self._enter(PERSON)

    def _enter(self, state: str) -> None:
        self._state = state
        self._heard: deque[tuple[int, int]] = deque(maxlen=FRAMES_TO_LEAVE[state])

    def on_packet(self, payload: bytes, timestamp: int | None = None) -> list[Event]:
        """Takes a packet's payload. With its RTP timestamp, lost packets keep their place in time,
        and late or repeated ones are dropped."""
        if timestamp is not None:
            if self._next_timestamp is not None:
                gap = (timestamp - self._next_timestamp + 2**31) % 2**32 - 2**31
                if -LONGEST_GAP_SAMPLES <= gap < 0:
                    return []
                if 0 < gap <= LONGEST_GAP_SAMPLES:
                    self._stream.skip(gap)  # its frames only repeat a label, so they get no vote
            self._next_timestamp = timestamp + len(payload)
        frames = self._stream.push(payload)
        votes = (self._vote(*frame) for frame in enumerate(frames.labels, frames.start))
        return [event for event in votes if event]

    def _vote(self, frame: int, label: int) -> Event | None:
        if label == Label.SILENCE:
            return None
        if self._heard and frame - self._heard[-1][0] > FORGET_FRAMES:
            self._heard.clear()
        self._heard.append((frame, label))
        state, sound = (HOLD, Label.MUSIC) if self._state == PERSON else (PERSON, Label.SPEECH)
        agreeing = [when for when, heard in self._heard if heard == sound]
        if len(agreeing) < NEARLY_ALL * FRAMES_TO_LEAVE[self._state]:
            return None
        self._enter(state)
        return Event(state, agreeing[0] * FRAME_SECONDS, (frame + 1) * FRAME_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("call", type=argparse.FileType("rb"), help="headerless mu-law, or -")
    call, detector = parser.parse_args().call, HoldDetector()
    while packet := call.read(PACKET_BYTES):
        for what, seconds, noticed in detector.on_packet(packet):
            print(f"{seconds:8.2f} s  {what} (noticed at {noticed:.2f} s)", flush=True)


if __name__ == "__main__":
    main()
