"""Read labels as people save them, pair them with recordings, and write segments."""

from smvclass.labels.read import read_labels
from smvclass.labels.recordings import Recording, find_labelled
from smvclass.labels.spans import UNLABELLED, Span, frame_truth
from smvclass.labels.write import SEGMENT_FORMATS, spreadsheet_name, write_segments

__all__ = [
    "SEGMENT_FORMATS",
    "UNLABELLED",
    "Recording",
    "Span",
    "find_labelled",
    "frame_truth",
    "read_labels",
    "spreadsheet_name",
    "write_segments",
]
