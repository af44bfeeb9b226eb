"""The exported folder, used as its README says."""

import os
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

import smvclass
from smvclass import Label, Model, OutputError, vectors
from smvclass.cli import main
from smvclass.export import export
from smvclass.model import BUNDLED

from . import golden
from .support import demo_pcm, random_model
from .toolchains import HOST, ROOT, STRICT, attempt, call, need


def make(folder, *arguments):
    """With the portable kernels and no optimising, which builds fastest."""
    need("make", "cc")
    return attempt("make", "-s", "-C", folder, "CFLAGS=-DSMV_PORTABLE_ONLY", *arguments)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The default model, after the very command of the docs."""
    need("make", "cc")
    folder = tmp_path_factory.mktemp("export") / "my board"
    assert CliRunner().invoke(main, ["export", "--out", str(folder)]).exit_code == 0
    said = call(["make", "-s", "-C", folder, "all", "test"])
    assert said.count("PASS") == 2
    return folder


@pytest.mark.parametrize("model", [*(name for name in BUNDLED if name != "default"), 1, 2])
def test_make_test_passes(model, tmp_path):
    if model not in BUNDLED:
        model = random_model(np.random.default_rng(model), ["svm", "gmm"][model - 1])
    export(model, tmp_path)
    status, said = make(tmp_path, "test")
    assert status == 0 and said.count("PASS") == 2, said


def test_the_example_gives_the_labels_that_python_gives(built, tmp_path):
    demo_pcm()[:-7].astype("<i2").tofile(tmp_path / "in.pcm")
    labels = smvclass.classify(demo_pcm()[:-7], 8000).labels.astype(int)
    changes = np.flatnonzero(np.diff(labels, prepend=-1))
    said = call([built / "build/example", tmp_path / "in.pcm"])
    assert said.splitlines() == [f"{20 * n} ms\t{Label(labels[n])}" for n in changes]


def test_the_self_test_fails_on_a_changed_model_and_new_flags_rebuild(tmp_path):
    export("svm", tmp_path)
    source = tmp_path / "src/smvclass_model.c"
    source.write_text(source.read_text().replace(".intercept_q16 = ", ".intercept_q16 = FAULT + "))
    assert make(tmp_path, "test", "CPPFLAGS=-DFAULT=0")[0] == 0
    status, said = make(tmp_path, "test", "CPPFLAGS=-DFAULT=1")
    assert status != 0 and "stage svm: its checksum differs" in said


def test_plain_cc_compiles_only_the_models_stages(tmp_path):
    need("cc", "nm")
    export("threshold", tmp_path / "c")
    call(["cc", "-std=c99", "-c", *tmp_path.glob("c/**/*.c")], tmp_path)
    symbols = set(call(["nm", *tmp_path.glob("*.o")]).split())
    assert "smv_rule" in symbols
    assert not symbols & {"smv_spectrum", "smv_mmcd", "smv_context", "smv_svm", "smv_gmm"}


def test_a_model_that_needs_more_is_refused_until_all_stages_are_built(tmp_path):
    export("threshold", tmp_path)
    command = (tmp_path / "build/replay", golden.FOLDER / "default", golden.FOLDER / "mmcd")
    make(tmp_path, "build/replay")
    assert attempt(*command)[1].count("a stage that this build left out") == 2
    make(tmp_path, "build/replay", "CPPFLAGS=-DSMV_BUILT_STAGES=0x7FFF")
    assert attempt(*command)[0] == 0


@pytest.mark.parametrize("change", [{"hop_ms": 10}, {"order": 13}])
def test_a_model_of_a_shorter_hop_or_higher_order_is_refused(change, tmp_path):
    model = Model.load("mmcd").replace(ranges_ms=[(20, 20 * n) for n in range(1, 7)], hop_ms=20)
    export(model, tmp_path)
    vectors.write(tmp_path / "other", model.replace(**change), frames=50)
    make(tmp_path, "build/replay")
    assert "this build left out" in attempt(tmp_path / "build/replay", tmp_path / "other")[1]


USER = """
#include "smvclass_model.h"
#include "selftest.h"
int main(void)
{
    static smv_state state;
    static int16_t memory[SMV_MODEL_WORDS(130)];
    for (unsigned ms = 0; ms <= SMV_MAX_LOOKAHEAD_MS; ms += 7)
        if (SMV_MODEL_WORDS(ms) != smv_memory_words(&smv_exported_model, ms))
            return 1;
    return smv_init(&state, &smv_exported_model, 130, memory, SMV_MODEL_WORDS(130)) != SMV_OK ||
           smv_selftest().problem != NULL;
}
"""


@pytest.mark.toolchain
def test_a_cpp_project_adds_it_as_a_cmake_subdirectory(built, tmp_path):
    need("cmake", "c++")
    shutil.copytree(built, tmp_path / "smv", ignore=shutil.ignore_patterns("build"))
    (tmp_path / "main.cpp").write_text(USER)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(user CXX)\nadd_subdirectory(smv)\n"
        "add_executable(example main.cpp)\n"
        "target_compile_options(example PRIVATE -Wall -Wextra -Wpedantic -Werror)\n"
        "target_link_libraries(example PRIVATE smvclass smvclass_selftest)\n"
    )
    call(["cmake", "-S", tmp_path, "-B", tmp_path / "build"])
    call(["cmake", "--build", tmp_path / "build"])
    assert attempt(tmp_path / "build/example") == (0, "")


@pytest.mark.toolchain
def test_cmake_builds_and_tests_the_folder_alone(tmp_path):
    need("cmake", "ctest")
    export("threshold", tmp_path)
    call(["cmake", "-S", tmp_path, "-B", tmp_path / "build"])
    call(["cmake", "--build", tmp_path / "build"])
    assert call(["ctest"], tmp_path / "build").count(" Passed ") == 2


def test_a_description_stays_text(tmp_path):
    text = '*/ "; int x; /* \\\n#error ??/ ??= %s \0017 é 音 @WORDS@ \\'
    export(Model(description=text), tmp_path)
    (tmp_path / "show.c").write_text(
        '#include "include/smvclass_model.h"\n#include <stdio.h>\n'
        "int main(void) { return fputs(SMV_MODEL_DESCRIPTION, stdout) < 0; }\n"
    )
    need("cc")
    call(["cc", *STRICT, "show.c", "-o", "show"], tmp_path)
    assert HOST.run(tmp_path / "show") == text


def test_exporting_again_updates_our_files_and_keeps_the_users(tmp_path):
    export("mmcd", tmp_path / "again")
    (tmp_path / "again/src/mine.c").write_text("int mine;")
    os.utime(tmp_path / "again/src/lpc.c", (0, 0))
    export("svm", tmp_path / "again")
    export("svm", tmp_path / "fresh")
    again, fresh = (
        {path.relative_to(tmp_path / name).as_posix(): data for path, data in files.items()}
        for name in ("again", "fresh")
        for files in [contents(tmp_path / name)]
    )
    assert again == fresh | {"src/mine.c": b"int mine;"}
    assert (tmp_path / "again/src/lpc.c").stat().st_mtime == 0


@pytest.mark.parametrize("exported_before", [False, True])
@pytest.mark.parametrize("name", ["Makefile", "src/fixed.h", "MANIFEST.sha256"])
def test_a_users_file_is_never_replaced(name, exported_before, tmp_path):
    if exported_before:
        export("threshold", tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("my work")
    before = contents(tmp_path)
    with pytest.raises(OutputError, match=f"nothing was written.*{name}"):
        export("svm", tmp_path)
    assert contents(tmp_path) == before


def test_a_users_own_checksum_list_is_not_taken_for_ours(tmp_path):
    need("sha256sum")
    (tmp_path / "mine.c").write_text("my work")
    (tmp_path / "MANIFEST.sha256").write_text(call(["sha256sum", "mine.c"], tmp_path))
    before = contents(tmp_path)
    with pytest.raises(OutputError, match="nothing was written"):
        export("svm", tmp_path)
    assert contents(tmp_path) == before


def test_sha256sum_checks_the_folder(built):
    need("sha256sum")
    assert attempt("sha256sum", "--check", "--quiet", "MANIFEST.sha256", cwd=built) == (0, "")


def test_bad_arguments_give_one_line(tmp_path):
    (tmp_path / "file").write_text("mine")
    for arguments in (["--out", tmp_path / "file"], ["--out", tmp_path / "new", "--model", "nope"]):
        result = CliRunner().invoke(main, ["export", *map(str, arguments)])
        assert result.exit_code == 1 and result.output.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_the_licence_goes_with_the_sources(built):
    assert (built / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
