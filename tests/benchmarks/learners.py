"""Trees and KNN beside scikit-learn and its Intel extension, which get their features for free."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import ensemble, neighbors

from . import bench
from .gapped import simulated

FEATURES = ["--features", "kmers:4:stranded"]


def peers(learner: str) -> dict[str, Callable[[], Any]]:
    libraries = {"scikit-learn": (ensemble, neighbors)}
    if find_spec("sklearnex"):
        import sklearnex.ensemble
        import sklearnex.neighbors

        libraries["intelex"] = (sklearnex.ensemble, sklearnex.neighbors)
    return {
        name: {
            "forest": partial(trees.RandomForestClassifier, 100, n_jobs=1),
            "bagged": partial(trees.RandomForestClassifier, 150, max_features=None, n_jobs=1),
            "knn": partial(near.KNeighborsClassifier, 8, algorithm="brute", n_jobs=1),
        }[learner]
        for name, (trees, near) in libraries.items()
    }


def matrix(files: tuple[Path, Path]) -> tuple[np.ndarray, np.ndarray]:
    positives, controls = (
        bench.features_of(path, *FEATURES)[1].astype(np.float32) for path in files
    )
    return np.r_[positives, controls], (np.arange(2 * len(positives)) < len(positives)).astype(int)


def compare(
    learner: str,
    records: int,
    queries: Path,
    test: tuple[np.ndarray, np.ndarray],
    fit_target: int | None,
) -> None:
    files = simulated(records, 500)
    (x, y), x_test = matrix(files), test[0]
    if learner == "knn":
        x, x_test = ((values - x.mean(0)) / x.std(0) for values in (x, x_test))
    options = ["--learner", learner, *FEATURES, "--protocol", "published", "--runs", 0]
    train = ["train", files[0], "--controls", files[1], *options]
    fitting = bench.study(*train, out="learner", repeats=3).seconds
    scores = bench.WORK / "scores.tsv"
    predicting = bench.ensig(
        "predict", bench.WORK / "learner/model.ensig", queries, repeats=2, output=scores
    ).seconds
    accuracy = np.mean((np.array(bench.columns(scores)["score"], float) > 0.5) == test[1])
    rows = []
    for name, make in peers(learner).items():
        model = make()
        fit = bench.seconds_of(partial(model.fit, x, y))
        rows.append((fit, bench.seconds_of(partial(model.predict, x_test), repeats=2), name))
        bench.remark(
            f"{learner} accuracy: ensig {accuracy:.3f}, {name} {model.score(x_test, test[1]):.3f}"
        )
    if fit_target:
        bench.compare(
            f"{learner} fit, {records:,} records", fitting, min(rows)[2], min(rows)[0], fit_target
        )
    _, seconds, name = min(rows, key=lambda row: row[1])
    bench.compare(
        f"{learner} of {records:,} records predicts {len(x_test):,}", predicting, name, seconds, 2
    )
    if records == 100_000:
        bench.compare(
            "That fit on two threads",
            bench.study(*train, out="learner", threads=2, repeats=1).seconds,
            "one thread",
            fitting,
            1.8,
        )


def main() -> None:
    if not find_spec("sklearnex"):
        bench.missing("scikit-learn-intelex")
    files = simulated(60_000, 500)
    queries = bench.WORK / "queries.fa"
    queries.write_bytes(b"".join(path.read_bytes() for path in files))
    test = matrix(files)
    compare("forest", 5_000, queries, test, 3)
    compare("forest", 100_000, queries, test, 3)
    compare("bagged", 5_000, queries, test, 2)
    compare("knn", 10_000, queries, test, None)
