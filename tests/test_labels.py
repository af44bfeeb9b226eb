import csv
import io
import json
import math
from pathlib import Path

import pytest

from smvclass.errors import ArgumentError, AudioError, LabelError
from smvclass.labels import (
    SEGMENT_FORMATS,
    UNLABELLED,
    Span,
    find_labelled,
    frame_truth,
    read_labels,
    write_segments,
)
from smvclass.types import Label, Segment

SILENCE, SPEECH, MUSIC = Label
SPANS = [Span(0, 1.5, SPEECH), Span(1.5, 3661.25, MUSIC)]
SEGMENTS = [Segment(*span, -0.5) for span in SPANS]
TRACK = "0.000000\t1.500000\tspeech\n1.500000\t3661.250000\tmusic\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, text=""):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def written(results, format):
    out = io.BytesIO()
    write_segments(out, results, format)
    return out.getvalue()


def labels_by_path(*arguments):
    return {str(found.path): found.label or found.spans for found in find_labelled(*arguments)}


@pytest.mark.parametrize(
    "text",
    [
        TRACK,
        TRACK.replace("\n", "\r"),
        TRACK.replace(".", ","),
        TRACK.replace("\t", "  "),
        TRACK.replace("\n", "\n\\\t100.0\t3000.0\n"),
        TRACK + "2.0\t2.0\tcheck this\n",
        "".join(reversed(TRACK.splitlines(keepends=True))),
        "0,1.5,speech\n1.5,3661.25,music",
        "\ufeffStart,End,Label\r\n0,1.5,Speech\r\n\r\n,,\r\n1.5,3661.25, MUSIC \r\n",
        "Radio, Monday;;\n\nstart;end;label\n0;1,500;speech\n1,500;3.661,25;music\n",
        b"\xc9mission\nstart,end,label,note\n0,1.5,speech,caf\xe9\n1.5,3661.25,music,\n",
        'class,Start time (s),end_time\nspeech,0,"1,5"\nmusic,"1,5","3661,25"\n',
        "start,end,label\n0:00,0:01.5,speech\n00:00:01.500,1:01:01.25,music\n",
        "start,end,label\n0,1.5,speech\n# tape 2\nstart,end,label\n1.5,61:01.25,music\n",
    ],
)
def test_every_spelling_gives_the_same_spans(text):
    assert read_labels(put("a.txt", text)) == SPANS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0\t2\tspeech\n\n1\t3\tmusic\n", "line 3: music from 1 s overlaps the speech of line 1"),
        ("0\t1\tspeech\n3\t2\tmusic\n", "line 2: it ends at 2, before it starts at 3"),
        ("start,end,label\n0,1,jingle\n", "line 2: unknown label 'jingle'"),
        ("0\t1\t\n", "line 1: the label is missing"),
        ("\t1\tspeech\n1\t2\tmusic\n", "line 1: neither a label"),
        ("-1\t1\tspeech\n", "line 1: '-1' is not a time"),
        ("0\t1e999\tspeech\n", "not a time"),
        ("0\t1:75\tspeech\n", "not a time"),
        ("start;end;label\n0;1,234;speech\n", "line 2: the time '1,234' is ambiguous"),
        ("start;end;label\n0,5;1.234;speech\n", "ambiguous"),
        ("start,end,label\n0,1,5,speech\n", "line 2: more cells than headings"),
        ("start,duration,label\n0,1,speech\n", "line 1: neither a label nor the headings"),
        ("file,start_ms,end_ms,label\na.wav,0,900,speech\n", "times in seconds"),
        ("1\t1\tspeech\n", "point labels"),
        ("", "holds no labels"),
        (TRACK.encode("utf-16"), "save it as UTF-8"),
        ('[{"start": 0, "end": 1, "label": "speech"}, {}]', "item 2: needs the keys"),
        ('[{"start": 0,', "not valid JSON"),
        ("file,label\na.wav,speech\nb.wav,music\n", "covers 2 recordings"),
    ],
)
def test_faults_name_the_file_and_line(text, cause):
    with pytest.raises(LabelError, match=rf"^a\.txt.*{cause}"):
        read_labels(put("a.txt", text))


def test_a_frame_takes_the_label_at_its_centre():
    spans = [Span(0.011, 0.07, SPEECH), Span(0.07, 0.1, SILENCE), Span(0.12, math.inf, MUSIC)]
    assert frame_truth(spans, 8).tolist() == [UNLABELLED, 1, 1, 0, 0, UNLABELLED, 2, 2]
    assert frame_truth(spans, 0).tolist() == []


@pytest.mark.parametrize("format", SEGMENT_FORMATS)
@pytest.mark.parametrize(
    "name", ["a.wav", "=1+1.wav", 'a, "b";\tc.wav', "통화 1.wav", "\udce9.wav"]
)
def test_what_is_written_reads_back(format, name):
    if format == "table":
        name = name.replace("\t", " ")  # shown escaped
    results = [(put(name), SEGMENTS)]
    if format != "audacity":
        results += [("empty.wav", []), ("other.wav", SEGMENTS[:1])]
    assert read_labels(put("out", written(results, format)), name) == SPANS


@pytest.mark.parametrize("name", ["=A1.wav", "+1.wav", "-x.wav", "@a.wav", "\t=1", "007", "1e5"])
def test_a_name_stays_text_in_a_spreadsheet(name):
    row = next(csv.DictReader(io.StringIO(written([(name, SEGMENTS)], "csv").decode())))
    assert row["file"] == f"./{name}"


def test_json_is_one_array_of_rows():
    assert json.loads(written([("a.wav", [])], "json")) == []
    rows = json.loads(written([("a.wav", SEGMENTS[:1])] * 2, "json"))
    assert rows == [{"file": "a.wav", "start": 0, "end": 1.5, "label": "speech", "score": -0.5}] * 2


def test_each_file_is_written_before_the_next_is_asked_for():
    out = io.BytesIO()

    def results():
        yield "a.wav", SEGMENTS
        assert out.getvalue().count(b"a.wav") == 2
        yield "b.wav", SEGMENTS

    write_segments(out, results(), "csv")
    assert out.getvalue().count(b"\n") == 5


def test_an_audacity_track_holds_one_recording():
    assert written([("a.wav", SEGMENTS)], "audacity").decode() == TRACK
    with pytest.raises(ArgumentError, match="one recording"):
        written([("a.wav", SEGMENTS), ("b.wav", SEGMENTS)], "audacity")


def test_class_folders_label_at_any_depth():
    for name in ("d/MUSIC/jazz/a.mp3", "d/Noise/b.wav", "d/speech/dr1/fcjf0/SA1.WAV"):
        put(name)
    put("d/speech/dr1/fcjf0/SA1.TXT", "0 46797 Music was her first love, she said.\n")
    put("d/speech/dr1/fcjf0/SA1.WRD", "0 900 music\n")
    put("d/Noise/b.txt", "a recording of the class\nin the yard\n")
    put("d/MUSIC/jazz/a.json", '{"artist": "unknown"}')
    found = find_labelled(["d", "d/Noise"])
    assert [recording.label for recording in found] == [MUSIC, SILENCE, SPEECH]
    assert found[2].group.name == "fcjf0"
    for path in ("d/speech", "d/speech/dr1", "d/speech/dr1/fcjf0/SA1.WAV"):
        assert find_labelled([path])[0].label == SPEECH


def test_nested_classes_are_ambiguous_until_the_inner_one_is_named():
    put("speech/music/a.wav")
    with pytest.raises(LabelError, match="both speech and music"):
        find_labelled(["speech"])
    assert find_labelled(["speech/music"])[0].label == MUSIC


def test_a_home_music_folder_labels_nothing_by_accident(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    put("Music/interviews/a.wav")
    with pytest.raises(LabelError, match=r"a\.wav: has no labels"):
        find_labelled([tmp_path / "Music" / "interviews"])


def test_a_sidecar_outranks_the_folder():
    for name in ("speech/a.wav", "speech/b.wav", "speech/c.wav"):
        put(name)
    put("speech/a.TXT", TRACK)
    put("speech/b.csv", written([("renamed.wav", SEGMENTS)], "csv"))
    expected = {"speech/a.wav": SPANS, "speech/b.wav": SPANS, "speech/c.wav": SPEECH}
    assert labels_by_path(["speech"]) == expected
    put("speech/a.csv", "0,1,music\n")
    with pytest.raises(LabelError, match="disagree"):
        find_labelled(["speech"])


def test_a_faulty_sidecar_is_not_passed_over():
    put("speech/a.wav")
    put("speech/a.txt", "0\t1\tspeach\n")
    with pytest.raises(LabelError, match="unknown label 'speach'"):
        find_labelled(["speech"])


def test_one_table_labels_many_recordings():
    for name in ("d/x/a.wav", "d/y/a.wav", "d/b.flac"):
        put(name)
    put("d/all.csv", "file,label\nx/a.wav,speech\nC:\\data\\y\\A.WAV,music\nb,music\n")
    expected = {"d/b.flac": MUSIC, "d/x/a.wav": SPEECH, "d/y/a.wav": MUSIC}
    assert labels_by_path(["d"], "d/all.csv") == expected
    put("d/one.csv", "file,label\nx/a.wav,speech\n")
    assert labels_by_path([], "d/one.csv") == {"d/x/a.wav": SPEECH}
    with pytest.raises(LabelError, match="has no labels for"):
        read_labels("d/one.csv", "d/y/a.wav")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na.wav,speech\n", "a.wav could mean"),
        ("file,label\nz.wav,speech\n", "names none"),
        ("file,label\nd/x/a.wav,speech\n", "y/a.wav: has no labels"),
        (TRACK, "needs a file column"),
    ],
)
def test_a_table_that_does_not_fit_the_recordings(text, cause):
    put("d/x/a.wav")
    put("d/y/a.wav")
    with pytest.raises(LabelError, match=cause):
        find_labelled(["d"], put("all.csv", text))


def test_a_missing_path_is_named():
    with pytest.raises(AudioError, match="absent: no such file"):
        find_labelled(["absent"])
