"""Features, rankings, fits and metrics against NumPy, SciPy and scikit-learn."""

import itertools

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from .program import (
    ensig,
    printed,
    random_dna,
    reverse_complement,
    sequences,
    summary,
    table,
    write_fasta,
)


def kmers(k):
    return ["".join(letters) for letters in itertools.product("ACGT", repeat=k)]


def count(bases, motif):
    return sum(bases.startswith(motif, at) for at in range(len(bases)))


def test_features_equal_plain_counts(tmp_path):
    rng = np.random.default_rng(1)
    records = [random_dna(40, rng) + "NRN" + random_dna(n, rng) for n in (1, 3, 90)]
    path = write_fasta(tmp_path / "in.fa", records)
    pairs = [f"{a}+{b}" for a, b in itertools.combinations("ACGT", 2)]
    names = kmers(1) + pairs + kmers(2) + kmers(3) + kmers(4)
    tels = printed("encode", path, "--features", "tels346")
    assert list(tels.columns) == ["id", *names]
    merged = printed("encode", path).drop(columns="id")
    assert merged.shape == (3, 180)
    for row, bases in enumerate(records):
        for name in names:
            expected = sum(count(bases, part) for part in name.split("+")) / (len(bases) - 3)
            assert tels[name][row] == pytest.approx(expected, rel=1e-5)
        for name in merged:
            motif = name.split("/")[0]
            windows = sum(count(bases, kmer) for kmer in kmers(len(motif)))
            expected = sum(count(bases, strand) for strand in {motif, reverse_complement(motif)})
            assert merged[name][row] == pytest.approx(expected / windows, rel=1e-5)


class Study:
    """A signature study with its splits, and its features as exact fractions."""

    def __init__(self, folder, protocol, positives, controls, *options):
        ensig(
            "simulate",
            "--records",
            max(positives, controls),
            "--length",
            128,
            "--copies",
            1,
            "--gc",
            0.5,
            "--out",
            folder,
        )
        self.records = sequences(folder / "enhancers.fa")[:positives]
        self.records += sequences(folder / "controls.fa")[:controls]
        self.all = write_fasta(folder / "all.fa", self.records)
        self.out = folder / "out"
        inputs = [
            write_fasta(folder / "p.fa", self.records[:positives]),
            "--controls",
            write_fasta(folder / "c.fa", self.records[positives:]),
        ]
        ensig(
            "signature",
            *inputs,
            "--protocol",
            protocol,
            "--runs",
            3,
            "--save-splits",
            "--out",
            self.out,
            *options,
        )
        self.x = printed("encode", self.all, "--protocol", protocol).drop(columns="id")
        for name in self.x:
            divisor = 128 if protocol == "published" else 129 - len(name.split("/")[0])
            self.x[name] = np.round(self.x[name] * divisor) / divisor
        self.splits = table(self.out / "splits.tsv")
        self.y = self.splits.label.to_numpy()
        self.runs = [self.splits[f"run{run}"].to_numpy() for run in (1, 2, 3)]

    def log_odds(self, motifs, rows, c):
        x = StandardScaler().fit(self.x[motifs][rows]).transform(self.x[motifs])
        fit = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-10, class_weight="balanced")
        return fit.fit(x[rows], self.y[rows]).decision_function(x)

    def check_model(self, c):
        motifs = list(table(self.out / "signature.tsv").motif)
        expected = 1 / (1 + np.exp(-self.log_odds(motifs, self.y >= 0, c)))
        found = printed("predict", self.out / "model.ensig", self.all).probability
        assert np.abs(found - expected).max() < 0.002


def all_metrics(y, scores):
    called = scores > 0
    return {
        "auroc": metrics.roc_auc_score(y, scores),
        "auprc": metrics.average_precision_score(y, scores),
        "mcc": metrics.matthews_corrcoef(y, called),
        "gm": np.sqrt(metrics.recall_score(y, called) * metrics.recall_score(1 - y, ~called)),
        "ppv": metrics.precision_score(y, called),
        "accuracy": metrics.accuracy_score(y, called),
    }


def check_metrics(row, runs):
    for name in runs[0]:
        tolerance = 0.001 if name.startswith("au") else 0.003
        assert row[name] == pytest.approx(np.mean([run[name] for run in runs]), abs=tolerance), name


def test_published_sweep_with_collinear_columns(tmp_path):
    study = Study(tmp_path, "published", 4000, 4400)
    ranking = table(study.out / "ranking.tsv")
    assert ranking.score.is_monotonic_increasing
    for motif, score in zip(ranking.motif[::9], ranking.score[::9], strict=True):
        tree = DecisionTreeClassifier(max_depth=1).fit(study.x[[motif]], study.y).tree_
        expected = np.average(tree.impurity[1:], weights=tree.n_node_samples[1:])
        assert score == pytest.approx(expected, abs=1e-6)
    for run in study.runs:
        assert [
            (study.y[run == part] == label).sum() for part in ("train", "test") for label in (0, 1)
        ] == pytest.approx([800, 800, 3200, 3200], abs=1)
    assert np.linalg.matrix_rank(study.x.to_numpy(), tol=1e-6) <= 320

    curve = table(study.out / "curve.tsv").set_index("size")
    for size in (1, 2, 17, 150, 346):
        fits = [
            study.log_odds(list(ranking.motif[:size]), run == "train", 1e6) for run in study.runs
        ]
        tests = [run == "test" for run in study.runs]
        check_metrics(
            curve.loc[size],
            [all_metrics(study.y[t], f[t]) for f, t in zip(fits, tests, strict=True)],
        )
    assert table(study.out / "metrics.tsv")["size"][0] == curve.mcc.idxmax()
    study.check_model(1e6)


def forward_ranking(x, y, steps):
    z = np.c_[np.ones(len(y)), StandardScaler().fit_transform(x)]
    weight = np.where(y == 1, 0.5 / y.mean(), 0.5 / (1 - y.mean()))
    gram = z.T @ (weight[:, None] * z) + np.diag([0] + [1] * x.shape[1])
    moment = z.T @ (weight * y)
    chosen = [0]

    def explained(column):
        use = [*chosen, column]
        return round(moment[use] @ np.linalg.solve(gram[np.ix_(use, use)], moment[use]), 7)

    for _ in range(steps):
        chosen.append(max((j for j in range(len(gram)) if j not in chosen), key=explained))
    return list(x.columns[np.array(chosen[1:]) - 1])


def test_rigorous_sweep_with_unequal_classes(tmp_path):
    largest = 20
    study = Study(tmp_path, "rigorous", 1200, 2000, "--max-size", largest)
    assert list(table(study.out / "ranking.tsv").motif[:largest]) == forward_ranking(
        study.x, study.y, largest
    )
    sizes, results, gc = [], [], []
    for run in study.runs:
        train, validation, test = (run == part for part in ("train", "validation", "test"))
        order = forward_ranking(study.x[train], study.y[train], largest)
        fits = [study.log_odds(order[:size], train, 1) for size in range(1, largest + 1)]
        leads = np.array(
            [metrics.roc_auc_score(study.y[validation], fit[validation]) - 0.5 for fit in fits]
        )
        sizes.append(np.argmax(leads >= 0.95 * leads.max()) + 1)
        results.append(all_metrics(study.y[test], fits[sizes[-1] - 1][test]))
        gc.append(all_metrics(study.y[test], study.log_odds(["C/G"], train, 1)[test]))
    rows = table(study.out / "metrics.tsv").set_index("features")
    found = rows.loc["kmers:1-4"]
    assert found["size"] == np.median(sizes)
    check_metrics(found, results)
    check_metrics(rows.loc["gc"], gc)
    reach = stats.t.ppf(0.975, 2) * np.sqrt(1 / 3 + 20 / 80) * found.auroc_sd
    assert found.auroc_sd == pytest.approx(np.std([r["auroc"] for r in results], ddof=1), abs=5e-4)
    assert [found.auroc_low, found.auroc_high] == pytest.approx(
        [found.auroc - reach, found.auroc + reach], abs=1e-5
    )
    for motif in table(study.out / "signature.tsv").itertuples():
        values = study.x[motif.motif]
        ratio = values[study.y == 1].mean() / values[study.y == 0].mean()
        assert motif.log2_enrichment == pytest.approx(np.log2(ratio), abs=1e-4)
        assert motif.auroc == pytest.approx(metrics.roc_auc_score(study.y, values), abs=1e-5)
    study.check_model(1)


@pytest.mark.filterwarnings("ignore:The inner solver")
def test_separable_training_parts_are_counted_and_stay_finite(tmp_path):
    study = Study(tmp_path, "published", 60, 60)
    ranking = list(table(study.out / "ranking.tsv").motif)
    expected = 0
    for run in study.runs:
        train = run == "train"
        signs = 2 * study.y[train] - 1
        fits = (study.log_odds(ranking[:size], train, 1e8)[train] for size in range(1, 347))
        expected += 346 - next(i for i, fit in enumerate(fits) if (signs * fit > 0).all())
    assert summary(study.out)["contrasts"][0]["signature"]["separated_fits"] == expected
    assert np.isfinite(table(study.out / "curve.tsv").drop(columns="contrast").to_numpy()).all()
