"""Rankers, feature sets and learners on the same splits, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from .program import ensig, notes, printed, refusal, sequences, summary, table, write_fasta


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uneven")
    ensig("simulate", "--records", 260, "--length", 150, "--copies", 2, "--out", folder)
    fewer = write_fasta(folder / "fewer.fa", sequences(folder / "enhancers.fa")[:180])
    return [fewer, "--controls", folder / "controls.fa"]


def features_of(arguments, name):
    parts = [
        printed("encode", path, "--features", name).drop(columns="id") for path in arguments[::2]
    ]
    return pd.concat(parts, ignore_index=True), np.repeat([1, 0], [len(part) for part in parts])


def ranked(ranker, arguments, folder):
    options = ["--features", "kmers:1-3", "--ranker", ranker, "--runs", 2, "--out", folder]
    ensig("signature", *arguments, *options)
    return table(folder / "ranking.tsv").set_index("motif").score


def test_fisher_score_is_proportional_to_the_f_statistic(uneven, tmp_path):
    x, y = features_of(uneven, "kmers:1-3")
    scores = ranked("fisher", uneven, tmp_path)
    assert scores.is_monotonic_decreasing
    expected = f_classif(x[scores.index], y)[0] / (len(y) - 2)
    assert list(scores) == pytest.approx(list(expected), rel=1e-2, abs=1e-6)


def test_fisher_exact_agrees_with_scipy(uneven, tmp_path):
    x, y = features_of(uneven, "kmers:1-3")
    scores = ranked("fisher-exact", uneven, tmp_path)
    assert scores.is_monotonic_decreasing
    for motif, score in scores.items():
        p = stats.fisher_exact(pd.crosstab(x[motif] > x[motif].median(), y))[1]
        assert score == pytest.approx(-np.log10(p), rel=1e-4, abs=1e-6)


def test_mrmr_agrees_with_scikit_learns_mutual_information(uneven, tmp_path):
    x, y = features_of(uneven, "kmers:1-3")
    z = (x - x.mean()) / x.std(ddof=0)
    states = (z > 1).astype(int) - (z < -1)

    def information(other):
        return states.apply(lambda column: metrics.mutual_info_score(column, other) / np.log(2))

    relevance, redundancy, taken = information(y), 0, []
    for motif, score in ranked("mrmr", uneven, tmp_path).head(12).items():
        gains = (relevance - redundancy / max(1, len(taken))).drop(taken)
        assert [score, gains[motif]] == pytest.approx([gains.max()] * 2, abs=1e-6)
        taken.append(motif)
        redundancy += information(states[motif])


def test_rankers_share_the_splits_of_their_own_studies(uneven, tmp_path):
    study = ["signature", *uneven, "--runs", 4, "--max-size", 12]
    ensig(*study, "--ranker", "gini,mrmr", "--out", tmp_path / "both")
    ensig(*study, "--ranker", "mrmr", "--out", tmp_path / "one")
    curves = table(tmp_path / "both/rankers.tsv")
    assert list(curves[curves.ranker == "mrmr"].mcc) == list(table(tmp_path / "one/curve.tsv").mcc)
    assert list(curves[curves.ranker == "gini"].mcc) == list(table(tmp_path / "both/curve.tsv").mcc)


@pytest.fixture(scope="module")
def compared(uneven, tmp_path_factory):
    out = tmp_path_factory.mktemp("compared")
    ensig("compare", *uneven, "--runs", 6, "--trees", 20, "--save-splits", "--out", out)
    return out


def test_every_pair_has_vargha_and_delaneys_a(compared):
    runs = table(compared / "runs.tsv").set_index(["features", "learner"]).sort_index()
    pairs = table(compared / "comparisons.tsv").query("metric in ('auroc', 'gm')")
    assert len(pairs) == 2 * (12 * 11 // 2)
    for pair in pairs.itertuples():
        first = runs.loc[pair.first_features, pair.first_learner][pair.metric]
        second = runs.loc[pair.second_features, pair.second_learner][pair.metric]
        assert pair.a == pytest.approx(stats.mannwhitneyu(first, second)[0] / 36, abs=1e-5)
        assert pair.difference == pytest.approx(first.mean() - second.mean(), abs=1e-5)


def test_lee_like_motifs_come_from_the_training_part_alone(compared, uneven):
    x, y = features_of(uneven, "kmers:6")
    train = (table(compared / "splits.tsv").run1 == "train").to_numpy()
    assert train.mean() == pytest.approx(0.6, abs=0.01)
    z = StandardScaler().fit(x[train]).transform(x)
    weights = np.where(y == 1, 0.5 / y[train].mean(), 0.5 / (1 - y[train].mean()))
    linear = Ridge(alpha=x.shape[1]).fit(z[train], 2 * y[train] - 1, weights[train])
    order = np.argsort(-linear.coef_)
    z = z[:, [*order[:15], *order[-5:]]]
    fit = LogisticRegression(class_weight="balanced", tol=1e-8).fit(z[train], y[train])
    runs = table(compared / "runs.tsv").query("features == 'lee-like' and learner == 'logistic'")
    expected = metrics.roc_auc_score(y[~train], fit.decision_function(z[~train]))
    assert runs.auroc.iloc[0] == pytest.approx(expected, abs=2e-3)


def test_chosen_features_find_nothing_in_noise(tmp_path):
    ensig("simulate", "--records", 600, "--length", 100, "--out", tmp_path)
    noise = sequences(tmp_path / "controls.fa")
    files = [write_fasta(tmp_path / f"{half}.fa", noise[half::2]) for half in (0, 1)]
    options = ["--learner", "logistic", "knn", "--grid", "--runs", 10, "--out", tmp_path / "out"]
    ensig("compare", files[0], "--controls", files[1], *options)
    assert (table(tmp_path / "out/metrics.tsv").auroc - 0.5).abs().max() < 0.07


def test_deep_like_measures(tmp_path):
    records = ["ACGCGTTCGA", "CGGC" * 60]
    row = printed("encode", write_fasta(tmp_path / "in.fa", records), "--features", "deep-like")
    assert row.shape == (2, 352)
    assert list(row.iloc[0, -5:]) == pytest.approx([10, np.log(11), 3, 3 * 10 / 9, 0], 1e-5)
    assert row.cpg_island[1] == 1


def test_the_published_grid_agrees_with_scikit_learn(planted, tmp_path):
    options = ["--features", "kmers:4", "--protocol", "published", "--runs", 1, "--save-splits"]
    ensig("compare", *planted, *options, "--learner", "knn", "bagged", "--grid", "--out", tmp_path)
    grid = table(tmp_path / "grid.tsv").set_index(["learner", "setting"]).gm
    x, y = features_of(planted, "kmers:4")
    train = (table(tmp_path / "splits.tsv").run1 == "train").to_numpy()
    z = StandardScaler().fit(x[train]).transform(x)
    for k in (3, 5, 7):
        calls = KNeighborsClassifier(k).fit(z[train], y[train]).predict(z[~train])
        recalls = metrics.recall_score(y[~train], calls, average=None)
        assert grid["knn", k] == pytest.approx(np.sqrt(recalls.prod()), abs=5e-3)
    assert list(table(tmp_path / "metrics.tsv").gm[:2]) == [grid["knn"].max(), grid["bagged"].max()]
    ensig(
        "compare", *planted, *options, "--learner", "bagged", "--trees", 40, "--out", tmp_path / "b"
    )
    assert table(tmp_path / "b/metrics.tsv").gm[0] == grid["bagged", 40]


def test_knn_favours_no_class_among_equal_records(planted, tmp_path):
    (motifs := tmp_path / "absent.txt").write_text("ACGTACGTACGTAAAACCCC\n")
    options = ["--features", motifs, "--learner", "knn", "--runs", 0, "--out", tmp_path / "out"]
    ensig("train", *planted, *options)
    scores = printed("predict", tmp_path / "out/model.ensig", planted[0]).score
    assert (scores - 0.5).abs().max() < 0.01


def test_a_fantom5_signature_holds_on_other_enhancers(data, hg19, tmp_path):
    robust = data / "fantom5/robust.bed"
    ensig("signature", robust, "--genome", hg19, "--runs", 10, "--out", tmp_path / "fantom")
    options = ["--genome", hg19, "--features", tmp_path / "fantom/model.ensig", "yanez-like"]
    options += ["--learner", "logistic", "--runs", 5, "--out", tmp_path / "encode"]
    assert "--drop-overlapping" in refusal("compare", robust, *options)
    ensig("compare", data / "gm12878/chromhmm.bed", "--drop-overlapping", robust, *options)
    assert notes(tmp_path / "encode")["overlapping"] > 100
    (contrast,) = summary(tmp_path / "encode")["contrasts"]
    assert contrast["performances"][0]["low"]["auroc"] > 0.55
    assert contrast["comparisons"][0]["a"]["auroc"] == 1
