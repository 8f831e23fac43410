"""Training, predicting, scanning and scoring variants, beside LS-GKM."""

import shutil
from pathlib import Path

from . import bench

LS_GKM = ["--learner", "gapped", "--protocol", "published", "--runs", 0]


def simulated(records: int, length: int) -> tuple[Path, Path]:
    """Genomic windows; every positive has an AP-1 or an ETS site at its centre."""
    sequences = bench.bases_of(bench.windows([length] * records, seed=records))
    sites = ["TGACTCA", "AGGAAGT"]
    middle = length // 2
    positives = (s[:middle] + sites[i % 2] + s[middle + 7 :] for i, s in enumerate(sequences[::2]))
    return bench.write_fasta("positives.fa", positives), bench.write_fasta(
        "controls.fa", sequences[1::2]
    )


def train(work: str, positives: Path, controls: Path, target: int) -> float:
    ours = bench.study("train", positives, "--controls", controls, *LS_GKM, out="gapped").seconds
    theirs = bench.run(
        "gkmtrain", "-v", 0, "-m", 4000, positives, controls, bench.WORK / "gkm", repeats=1
    ).seconds
    bench.compare(work, ours, "`gkmtrain -m 4000`", theirs, target)
    return theirs


def apply() -> None:
    """With the two models that were trained last. LS-GKM's loading of its model is left out."""
    sequences = bench.bases_of(bench.windows([200] * 100_000))
    peer = [bench.WORK / "gkm.model.txt", bench.WORK / "gkm.scores"]
    few, more = (
        bench.run(
            "gkmpredict", "-v", 0, bench.write_fasta("sample.fa", sequences[:n]), *peer, repeats=1
        ).seconds
        for n in (1, 201)
    )
    each = (more - few) / 200
    model = bench.WORK / "gapped/model.ensig"
    predict = ["predict", model, bench.write_fasta("many.fa", sequences)]
    local = bench.ensig(*predict).seconds
    bench.compare("Predicting 100,000 records", local, "`gkmpredict`", each * 100_000, 1000)
    with bench.serving() as address:
        remote = bench.ensig(*predict, "--server", address).seconds
    bench.compare("The same through a server", remote, "local", local, 0.91)
    track = bench.WORK / "track.bedGraph"
    ours = bench.ensig("scan", model, "--genome", bench.GENOME, output=track, repeats=1).seconds
    windows = track.read_bytes().count(b"\n")
    bench.compare(f"Scanning {windows:,} windows", ours, "`gkmpredict`", each * windows, 1000)
    sites = sorted(bench.windows([1] * 1_000_000))
    variants = bench.WORK / "variants.tsv"
    variants.write_text(
        "".join(
            f"{name}\t{end}\t{base}\t{'C' if base == 'A' else 'A'}\n"
            for (name, _, end), base in zip(sites, bench.bases_of(sites), strict=True)
        )
    )
    ours = bench.ensig("variants", model, variants, "--genome", bench.GENOME, repeats=1).seconds
    bench.compare("A million SNVs", ours, "`gkmpredict`", each * 2_000_000, 1000)


def main() -> None:
    if not shutil.which("gkmtrain") or not shutil.which("gkmpredict"):
        bench.missing("LS-GKM")
        return
    nfe2 = bench.DATA / "nfe2"
    train("Gapped training, 1,288 records", nfe2 / "train.pos.fa", nfe2 / "train.neg.fa", 150)
    positives, controls = simulated(10_000, 200)
    theirs = train("Gapped training, 10,000 records", positives, controls, 500)
    tuned = bench.study(
        "train", positives, "--controls", controls, "--learner", "gapped", out="tuned", repeats=1
    )
    bench.compare(
        "The same, tuned and cross-validated", tuned.seconds, "`gkmtrain -m 4000`", theirs, 30
    )
    apply()
