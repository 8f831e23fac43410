"""An atlas of the paper's size against the scikit-learn loop, timed on a sample of its units."""

import warnings

import numpy as np

from . import bench, sweep

SETS, RECORDS, RUNS = 112, 197_373, 300


def set_sizes() -> np.ndarray:
    """Log-normal, from about 200 to 9,000: the paper gives only their sum."""
    weights = np.sort(np.random.default_rng(1).lognormal(0, 0.8, SETS))
    return np.diff(np.round(np.r_[0, np.cumsum(weights)] * RECORDS / weights.sum())).astype(int)


def main() -> None:
    warnings.simplefilter("ignore")
    pool = np.array(bench.bases_of(bench.paper_sized_windows()), object)
    rng = np.random.default_rng(2)
    (bench.WORK / "facets").mkdir(exist_ok=True)
    sizes = set_sizes()
    files = [
        bench.write_fasta(f"facets/type{index:03}.fa", rng.choice(pool, size, replace=False))
        for index, size in enumerate(sizes)
    ]

    # One run of the middle set of each seventh, by size.
    seconds = []
    for path in files[SETS // 14 :: SETS // 7]:
        options = ["--protocol", "published", "--runs", 1, "--save-splits"]
        bench.study("signature", path, *options, out="sweep", repeats=1)
        (split,) = sweep.splits_of(path, bench.WORK / "sweep", "published")
        timed = {name: sweep.peer_sweep(split, name, tol) for name, tol in sweep.SOLVERS}
        bench.remark(
            f"{len(split.y['train'])} training records: "
            + ", ".join(
                f"{name} {one[0]:.1f} s, off by {one[2]:.4f}" for name, one in timed.items()
            )
        )
        accurate = [one[0] for one in timed.values() if one[2] <= 0.002]
        seconds.append(min(accurate or [one[0] for one in timed.values()]))
    ours = bench.study(
        "atlas", *files, "--protocol", "published", out="atlas", threads=2, repeats=1
    )
    peer = "scikit-learn on two cores, without the pooled set"
    bench.compare(
        "Atlas, two threads", ours.seconds, peer, float(np.mean(seconds)) * SETS * RUNS / 2, 40
    )
    fits = bench.summary("atlas")["cost"]["fits"]
    bench.remark(f"sets of {sizes[0]} to {sizes[-1]} records, {fits:,.0f} fits")
    bench.remark(f"peak memory: {ours.mebibytes:.0f} MiB (target: under 2048)")
