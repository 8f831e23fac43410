"""The signature sweep against a scikit-learn loop on the same splits."""

import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from . import bench

SOLVERS = (("lbfgs", 1e-4), ("newton-cholesky", 1e-5))


@dataclass
class Split:
    """One run's standardised features, in ranked order."""

    x: dict[str, np.ndarray]
    y: dict[str, np.ndarray]
    penalised: bool
    sizes: list[int]  # For each signature size, how many columns are kept.


def forward_order(x: np.ndarray, y: np.ndarray) -> list[int]:
    z = np.c_[x, y - y.mean()]
    gram = z.T @ z + np.eye(z.shape[1])
    order: list[int] = []
    for _ in range(x.shape[1]):
        gain = gram[:-1, -1] ** 2 / np.maximum(np.diag(gram)[:-1], 1e-9)
        gain[order] = -1
        order.append(best := int(gain.argmax()))
        gram -= np.outer(gram[best], gram[best]) / gram[best, best]
    return order


def splits_of(positives: Path, out: Path, protocol: str) -> list[Split]:
    """Ranking and dropping dependent columns are done here, outside the peer's time."""
    names, first = bench.features_of(positives, "--protocol", protocol)
    x = np.r_[first, bench.features_of(out / "controls.fa", "--protocol", protocol)[1]]
    table = bench.columns(out / "splits.tsv")
    x = x[np.array(table["record"], int) - 1]
    y = np.array(table["label"], int)
    ranking = [names.index(motif) for motif in bench.columns(out / "ranking.tsv")["motif"]]
    splits = []
    for roles in (np.array(cells) for name, cells in table.items() if name.startswith("run")):
        train = roles == "train"
        z = (x - x[train].mean(0)) / np.maximum(x[train].std(0), 1e-12)
        keep = np.ones(len(names), bool)
        if protocol == "published":
            z = z[:, ranking]
            pivots = np.abs(np.diag(np.linalg.qr(z[train], mode="r")))
            keep = np.pad(pivots, (0, len(names) - len(pivots))) > 1e-4 * train.sum() ** 0.5
        else:
            z = z[:, forward_order(z[train], y[train])]
        parts = {role: roles == role for role in set(roles) - {"unused"}}
        splits.append(
            Split(
                {role: np.asfortranarray(z[rows][:, keep]) for role, rows in parts.items()},
                {role: y[rows] for role, rows in parts.items()},
                protocol == "rigorous",
                list(np.cumsum(keep)),
            )
        )
    return splits


def estimator(split: Split, solver: str, tolerance: float) -> LogisticRegression:
    penalty = "l2" if split.penalised else None
    return LogisticRegression(
        penalty=penalty, solver=solver, tol=tolerance, max_iter=1000, warm_start=True
    )


def peer_sweep(split: Split, solver: str, tolerance: float) -> tuple[float, list[float], float]:
    """Seconds, the test MCC of each size, and the largest error of a probability at a few sizes."""
    fit = estimator(split, solver, tolerance)
    mcc: dict[int, float] = {}
    probes = {}
    start = time.perf_counter()
    for size in sorted(set(split.sizes)):
        if size > 1:
            fit.coef_ = np.c_[fit.coef_, 0]
        fit.fit(split.x["train"][:, :size], split.y["train"])
        if "validation" in split.x:
            metrics.roc_auc_score(
                split.y["validation"], fit.decision_function(split.x["validation"][:, :size])
            )
        scores = fit.decision_function(split.x["test"][:, :size])
        metrics.roc_auc_score(split.y["test"], scores)
        metrics.average_precision_score(split.y["test"], scores)
        mcc[size] = metrics.matthews_corrcoef(split.y["test"], scores > 0)
        if size in (10, 20, 30) or (size % 100 == 0 and len(split.y["train"]) > 1000):
            probes[size] = expit(scores)
    seconds = time.perf_counter() - start
    error = 0.0
    for size, found in probes.items():
        converged = estimator(split, "newton-cholesky", 1e-10).fit(
            split.x["train"][:, :size], split.y["train"]
        )
        error = max(
            error, np.abs(converged.predict_proba(split.x["test"][:, :size])[:, 1] - found).max()
        )
    return seconds, [mcc[size] for size in split.sizes], error


def compare(
    work: str, arguments: list[object], fasta: Path, protocol: str, sampled: int, target: int
) -> float:
    """The peer runs `sampled` of the runs, and its time is scaled to them all."""
    command = ["signature", *arguments, "--protocol", protocol]
    runs = 300 if protocol == "published" else 50
    ours = bench.study(*command, out="sweep", repeats=1 if protocol == "published" else 3)
    bench.study(*command, "--runs", sampled, "--save-splits", out="sweep", repeats=1)
    our_mcc = max(map(float, bench.columns(bench.WORK / "sweep/curve.tsv")["mcc"]))
    splits = splits_of(fasta, bench.WORK / "sweep", protocol)
    rows = []
    for solver, tolerance in SOLVERS:
        seconds, curves, errors = zip(
            *(peer_sweep(split, solver, tolerance) for split in splits), strict=True
        )
        rows.append((float(np.mean(seconds)) * runs, f"{solver}, tol {tolerance:g}", max(errors)))
        bench.remark(
            f"{rows[-1][1]}: {np.mean(seconds):.2f} s a run, off by {max(errors):.4f}, "
            f"best mean MCC {np.mean(curves, 0).max():.4f} (ensig {our_mcc:.4f})"
        )
    fastest = min(rows)
    accurate = min((row for row in rows if row[2] <= 0.002), default=fastest)
    bench.compare(work, ours.seconds, f"scikit-learn ({accurate[1]})", accurate[0], target)
    if fastest != accurate:
        bench.compare(
            work, ours.seconds, f"scikit-learn, not converged ({fastest[1]})", fastest[0], None
        )
    return ours.seconds


def main() -> None:
    warnings.simplefilter("ignore")
    robust = bench.DATA / "fantom5/robust.fa"
    small = compare("Published sweep, 3,290 records", [robust], robust, "published", 3, 40)
    bed = [bench.DATA / "fantom5/robust.bed", "--genome", bench.GENOME]
    compare("Rigorous sweep, 3,290 records", bed, robust, "rigorous", 3, 40)
    with bench.serving() as address:
        remote = bench.study(
            "signature",
            robust,
            "--protocol",
            "published",
            "--server",
            address,
            out="sweep",
            repeats=1,
        )
    bench.compare(
        "Published sweep, 3,290 records, through a server", remote.seconds, "local", small, 0.91
    )

    large = bench.write_fasta("large.fa", bench.bases_of(bench.paper_sized_windows()))
    one = compare("Published sweep, 77,108 records", [large], large, "published", 1, 100)
    two = bench.study(
        "signature", large, "--protocol", "published", out="sweep", threads=2, repeats=1
    )
    bench.compare("The same on two threads", two.seconds, "one thread", one, 1.8)
    bench.remark(f"peak memory on two threads: {two.mebibytes:.0f} MiB (target: under 1024)")
