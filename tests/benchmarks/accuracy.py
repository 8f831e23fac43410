"""The default gapped model's test AUROC beside that of LS-GKM's settings."""

from pathlib import Path

import numpy as np

from . import bench


def split_genomic(name: str, bed: Path) -> list[Path]:
    """Intervals and their matched controls, with a random quarter of each held out."""
    bench.study("controls", bed, "--genome", bench.GENOME, out="accuracy", repeats=1)
    rows = [line.split() for line in bed.read_text().splitlines() if line.startswith("chr")]
    classes = {
        "pos": bench.bases_of((row[0], int(row[1]), int(row[2])) for row in rows),
        "neg": list(bench.read_fasta(bench.WORK / "accuracy/controls.fa").values()),
    }
    rng = np.random.default_rng(1)
    for label, sequences in classes.items():
        rng.shuffle(sequences)
        bench.write_fasta(f"{name}.test.{label}.fa", sequences[: len(sequences) // 4])
        bench.write_fasta(f"{name}.train.{label}.fa", sequences[len(sequences) // 4 :])
    return files_of(bench.WORK / name)


def files_of(stem: Path) -> list[Path]:
    return [
        Path(f"{stem}.{part}.{label}.fa") for part in ("train", "test") for label in ("pos", "neg")
    ]


def tested(files: list[Path], *options: object) -> dict[str, list[str]]:
    flags = ["--controls", files[1], "--test-positives", files[2], "--test-controls", files[3]]
    bench.study(
        "train",
        files[0],
        *flags,
        "--learner",
        "gapped",
        "--runs",
        0,
        *options,
        out="accuracy",
        threads=2,
        repeats=1,
    )
    return bench.columns(bench.WORK / "accuracy/metrics.tsv")


def main() -> None:
    tasks = {
        name: files_of(bench.DATA / "fastsk" / name)
        for name in ("CTCF", "EP300", "EP300_47848", "JUND", "RAD21")
    }
    tasks["FANTOM5"] = split_genomic("fantom5", bench.DATA / "fantom5/robust.bed")
    tasks["DNase"] = split_genomic("dnase", bench.DATA / "gm12878/dnase.narrowPeak")
    cuts = []
    for name, files in tasks.items():
        default = float(tested(files)["auroc"][0])
        plain = float(tested(files, "-C", 1, "--smoothing", 1, "--focus", 0)["auroc"][0])
        cuts.append(1 - (1 - default) / (1 - plain))
        bench.remark(
            f"{name}: AUROC {default:.4f} against {plain:.4f}, error cut by {cuts[-1]:.1%}"
        )
    bench.remark(f"mean cut {np.mean(cuts):.1%} (target 10%)")
