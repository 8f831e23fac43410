"""The train study, and the gapped learner against scikit-learn's SVM and LS-GKM."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from .program import (
    contents,
    ensig,
    notes,
    printed,
    random_dna,
    refusal,
    reverse_complement,
    sequences,
    summary,
    table,
    write_fasta,
)

LS_GKM = ["--learner", "gapped", "--protocol", "published"]


def brute_force_kernel(records):
    weights = np.r_[0.220005, 0.060412, 0.013319, 0.001775, np.zeros(8)]

    def lmers(bases):
        return np.lib.stride_tricks.sliding_window_view(np.frombuffer(bases.encode(), np.uint8), 11)

    both = np.array([np.r_[lmers(s), lmers(reverse_complement(s))] for s in records])
    kernel = np.array([weights[(both[:, :, None] != lmers(s)).sum(3)].sum((1, 2)) for s in records])
    return kernel / np.sqrt(np.outer(np.diag(kernel), np.diag(kernel)))


@pytest.mark.parametrize("cost", [0.2, 1, 10])
def test_published_scores_equal_an_svm_on_the_brute_force_kernel(cost, tmp_path):
    ensig(
        "simulate",
        "--records",
        60,
        "--length",
        40,
        "--motif",
        "TGASTCAG",
        "--copies",
        1,
        "--out",
        tmp_path,
    )
    positives, controls = sequences(tmp_path / "enhancers.fa"), sequences(tmp_path / "controls.fa")
    records = positives[:40] + controls[:50] + positives[40:] + controls[50:]
    inputs = [
        write_fasta(tmp_path / "p.fa", records[:40]),
        "--controls",
        write_fasta(tmp_path / "c.fa", records[40:90]),
    ]
    ensig("train", *inputs, *LS_GKM, "-C", cost, "--runs", 0, "--out", tmp_path / "out")
    kernel = brute_force_kernel(records)
    svm = SVC(C=cost, kernel="precomputed", tol=1e-6).fit(kernel[:90, :90], np.arange(90) < 40)
    found = printed(
        "predict", tmp_path / "out/model.ensig", write_fasta(tmp_path / "all.fa", records)
    )
    assert np.abs(found.score - svm.decision_function(kernel[:, :90])).max() < 0.002
    assert found.probability.isna().all()


@pytest.mark.parametrize(
    "learner",
    [["--learner", "logistic"], ["--learner", "forest"], ["--learner", "gapped", "-l", 8, "-k", 5]],
)
def test_folds_an_independent_test_and_calibration(learner, planted, server, tmp_path):
    ensig("simulate", "--records", 1000, "--length", 200, "--seed", 5, "--out", tmp_path)
    fresh = sequences(tmp_path / "enhancers.fa")
    leaky = write_fasta(tmp_path / "leaky.fa", fresh + sequences(planted[0])[:30])
    study = [
        "train",
        *planted,
        *learner,
        "--test-positives",
        leaky,
        "--test-controls",
        tmp_path / "controls.fa",
        "--save-splits",
    ]
    ensig(*study, "--threads", 1, "--out", tmp_path / "a")
    ensig(*study, "--server", server, "--out", tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert notes(tmp_path / "a") == {"test_in_training": 30}
    assert ((table(tmp_path / "a/splits.tsv").filter(like="run") == "test").sum(axis=1) == 1).all()

    found = printed(
        "predict",
        tmp_path / "a/model.ensig",
        write_fasta(tmp_path / "all.fa", fresh + sequences(tmp_path / "controls.fa")),
    )
    labels = np.arange(2000) < 1000
    rows = table(tmp_path / "a/metrics.tsv").groupby("tested_on").first()
    assert rows.auroc["independent"] == pytest.approx(roc_auc_score(labels, found.score), abs=1e-4)
    assert rows.auroc["held_out"] == pytest.approx(rows.auroc["independent"], abs=0.04)
    for side in (found.probability > 0.5, found.probability <= 0.5):
        assert found.probability[side].mean() == pytest.approx(labels[side].mean(), abs=0.06)


def test_unusual_records(planted, tmp_path):
    rng = np.random.default_rng(1)
    unusual = [
        random_dna(10, rng),
        "N" * 50,
        random_dna(30, rng) + "NN" + random_dna(30, rng),
        random_dna(100_000, rng),
        "A" * 500,
    ]
    path = write_fasta(tmp_path / "in.fa", unusual + sequences(planted[0])[:100])
    ensig("train", path, *planted[1:], *LS_GKM, "--out", tmp_path)
    assert notes(tmp_path)["no_usable_window"] == 2
    assert summary(tmp_path)["contrasts"][0]["positives"] == 103
    found = printed("predict", tmp_path / "model.ensig", path)
    assert list(found.status[:3]) == ["no_usable_window", "no_usable_window", "ok"]
    assert np.isfinite(found[["score", "probability"]][2:].to_numpy()).all()


def test_bad_options_are_refused(planted, tmp_path):
    study = ["train", *planted, "--out", tmp_path]
    assert "-l must be from 4 to 12, not 13" in refusal(*study, *LS_GKM, "-l", 13)
    assert "need --learner gapped" in refusal(*study, "-C", 2)
    assert "go together" in refusal(*study, "--test-positives", planted[0])
    assert "not in the training data" in refusal(
        *study, "--test-positives", planted[0], "--test-controls", planted[2]
    )


def test_published_scores_equal_those_of_ls_gkm(data, tmp_path):
    nfe2 = data / "nfe2"
    ensig(
        "train",
        nfe2 / "train.pos.fa",
        "--controls",
        nfe2 / "train.neg.fa",
        *LS_GKM,
        "--runs",
        0,
        "--out",
        tmp_path,
    )
    found = np.concatenate(
        [
            printed("predict", tmp_path / "model.ensig", nfe2 / f"test.{c}.fa").score
            for c in ("pos", "neg")
        ]
    )
    assert np.abs(found - np.loadtxt(nfe2 / "lsgkm_test_scores.tsv", usecols=1)).max() < 0.002


def test_the_leaked_test_records_of_ienhancer_are_found(data, tmp_path):
    folder = data / "ienhancer"
    tests = [
        "--test-positives",
        folder / "test_strong.fa",
        "--test-controls",
        folder / "test_weak.fa",
    ]
    assert "has 0 positives" in refusal(
        "train",
        folder / "train_strong.fa",
        "--controls",
        folder / "train_weak.fa",
        *tests,
        "--out",
        tmp_path,
    )
