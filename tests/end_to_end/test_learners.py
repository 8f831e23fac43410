"""Forests, bagged trees and KNN against scikit-learn on the same splits."""

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from .program import ensig, printed, sequences, summary, table, write_fasta

PEERS = {
    "forest": RandomForestClassifier(100, random_state=1),
    "bagged": BaggingClassifier(n_estimators=30, random_state=1),
    "knn": make_pipeline(StandardScaler(), KNeighborsClassifier(7)),
}
OPTIONS = {"forest": [], "bagged": ["--trees", 30], "knn": ["--neighbors", 7]}


def compare_accuracy(learner, positives, controls, folder, *options):
    both = write_fasta(folder / "both.fa", sequences(positives) + sequences(controls))
    ensig(
        "train",
        positives,
        "--controls",
        controls,
        "--learner",
        learner,
        *OPTIONS[learner],
        "--features",
        "kmers:3",
        "--runs",
        2,
        "--save-splits",
        "--out",
        folder,
        *options,
    )
    splits = table(folder / "splits.tsv")
    x = (
        printed("encode", both, "--features", "kmers:3")
        .drop(columns="id")
        .to_numpy()[splits.record - 1]
    )
    y = splits.label.to_numpy()
    folds = (splits.filter(like="run") == "train").to_numpy().T
    expected = np.mean(
        [PEERS[learner].fit(x[train], y[train]).score(x[~train], y[~train]) for train in folds]
    )
    assert 0.6 < expected < 0.95
    assert table(folder / "metrics.tsv").accuracy[0] == pytest.approx(
        expected, abs=0.001 if learner == "knn" else 0.01
    )


@pytest.mark.parametrize("learner", PEERS)
def test_accuracy_on_simulated_records(learner, tmp_path):
    ensig("simulate", "--records", 1500, "--length", 120, "--copies", 2, "--out", tmp_path / "in")
    compare_accuracy(
        learner,
        tmp_path / "in/enhancers.fa",
        tmp_path / "in/controls.fa",
        tmp_path,
        "--protocol",
        "published",
    )


@pytest.mark.parametrize("learner", PEERS)
def test_accuracy_on_enhancers_of_many_lengths(learner, data, tmp_path):
    ensig("controls", data / "fantom5/robust.fa", "--synthetic", "mutate", "--out", tmp_path / "in")
    compare_accuracy(learner, data / "fantom5/robust.fa", tmp_path / "in/controls.fa", tmp_path)


def test_out_of_bag_score_and_importance(planted, tmp_path):
    ensig("train", *planted, "--learner", "forest", "--importance", "--out", tmp_path)
    assert summary(tmp_path)["contrasts"][0]["out_of_bag_accuracy"] == pytest.approx(
        table(tmp_path / "metrics.tsv").accuracy[0], abs=0.025
    )
    importance = table(tmp_path / "importance.tsv")
    assert set(importance.motif[:2]) == {"GGAA/TTCC", "GTCA/TGAC"}
    assert importance.importance[1] > 0.03 and abs(importance.importance.median()) < 0.001


@pytest.mark.parametrize("learner", ["forest", "knn"])
def test_a_rare_class_is_still_called(learner, planted, tmp_path):
    rare = write_fasta(tmp_path / "rare.fa", sequences(planted[0])[:60])
    ensig("train", rare, *planted[1:], "--learner", learner, "--out", tmp_path)
    assert table(tmp_path / "metrics.tsv").sensitivity[0] > 0.5
