"""python -m bench.papers SPEECH MUSIC --out FOLDER"""

import json
from contextlib import closing
from functools import partial
from pathlib import Path

import click

from smvclass import Error, Label, batch
from smvclass.cli import options

from . import corpus, mmcd, plots, svm, tables

GENRES = ("blues", "classical", "hiphop", "jazz", "metal")
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("speech", type=FOLDER)
@click.argument("music", type=FOLDER)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--folds", type=click.IntRange(min=3), default=10, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--balanced", is_flag=True, help="Fit and tune for equal classes, and not for Pe.")
@options.jobs
def main(
    speech: Path, music: Path, out: Path, folds: int, seed: int, balanced: bool, jobs: int | None
) -> None:
    """Repeat both papers' experiments, and write results.md and the plots.

    The folders within MUSIC are its genres: the paper's five if they are there, and else each
    that has a recording for every fold. SPEECH/read and MUSIC/classical are the MMCD paper's
    setting.
    """
    try:
        items = corpus.load(speech, music, folds, seed)
        out.mkdir(parents=True, exist_ok=True)
        blocks = [
            *svm_paper(items, out, folds, seed, balanced, jobs),
            *mmcd_paper(items, out, folds),
        ]
    except Error as error:
        raise click.ClickException(str(error)) from None
    (out / "results.md").write_text("\n".join(blocks), encoding="utf-8")
    click.echo("\n".join(blocks))


def svm_paper(
    items: list[corpus.Item], out: Path, folds: int, seed: int, balanced: bool, jobs: int | None
) -> list[str]:
    kinds = sorted({item.kind for item in corpus.select(items, Label.MUSIC)})
    genres = [k for k in kinds if corpus.in_every_fold(corpus.select(items, Label.MUSIC, k), folds)]
    if not genres:
        raise click.ClickException(f"no genre has {folds} recordings: use fewer folds")
    if set(GENRES) <= set(genres):
        genres = list(GENRES)
    work = partial(svm.run_fold, items, genres, folds, seed, balanced)
    with closing(batch.run(work, range(folds), jobs=jobs)) as outcomes:
        results = [outcome.result() for outcome in options.progress(outcomes, folds, "fold")]
    (out / "svm-folds.json").write_text(json.dumps(results))
    plots.run_length(results, out / "run-length.png")
    plots.sweep(results, genres[-1], out / "gamma-sweep.png")
    return list(tables.svm_tables(results))


def mmcd_paper(items: list[corpus.Item], out: Path, folds: int) -> list[str]:
    read = corpus.select(items, Label.SPEECH, "read")
    classical = corpus.select(items, Label.MUSIC, "classical")
    settings = {}
    if corpus.in_every_fold(read, folds) and corpus.in_every_fold(classical, folds):
        settings["read, classical"] = mmcd.windows(read + classical)
    settings["everything"] = mmcd.windows(items)
    plots.scatter(settings, out / "mmcd-scatter.png")
    results = {
        name: [mmcd.run_fold(data, fold) for fold in range(folds)]
        for name, data in settings.items()
    }
    return list(tables.mmcd_tables(results))


if __name__ == "__main__":
    main()
