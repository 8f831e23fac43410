"""What every benchmark uses: timing, inputs and the report."""

import gzip
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

BIN = Path(__file__).resolve().parents[2] / "build/bin"
WORK = BIN.parent / "bench"
DATA = Path(os.environ.get("ENSIG_TEST_DATA", "")).resolve()
GENOME = DATA / "genome/hg19_chr20_chrX.fa.gz"


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def run(*command: object, repeats: int = 3, output: Path = Path(os.devnull)) -> Cost:
    """The fastest of several runs of a whole command."""
    costs = []
    for _ in range(repeats):
        with output.open("wb") as sink:
            start = time.perf_counter()
            done = subprocess.run(
                ["/usr/bin/time", "-f", "%M", *map(str, command)],
                stdout=sink,
                stderr=subprocess.PIPE,
                text=True,
            )
            seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        costs.append(Cost(seconds, int(done.stderr.split()[-1]) / 1024))
    return min(costs, key=lambda cost: cost.seconds)


def ensig(
    *arguments: object, threads: int = 1, repeats: int = 3, output: Path = Path(os.devnull)
) -> Cost:
    return run(BIN / "ensig", *arguments, "--threads", threads, repeats=repeats, output=output)


def study(*arguments: object, out: str, threads: int = 1, repeats: int = 3) -> Cost:
    return ensig(*arguments, "--out", WORK / out, "--overwrite", threads=threads, repeats=repeats)


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def fresh(name: str) -> Path:
    shutil.rmtree(WORK / name, ignore_errors=True)
    return WORK / name


@contextmanager
def server(threads: int, *options: object) -> Iterator[tuple[str, int]]:
    """Its address and its process."""
    command = [BIN / "ensig", "serve", "--listen", "127.0.0.1:0", "--threads", threads, *options]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        try:
            yield process.stderr.readline().split()[-1], process.pid
        finally:
            process.terminate()


@contextmanager
def serving(threads: int = 1, *options: object) -> Iterator[str]:
    with server(threads, *options) as (address, _):
        yield address


def compare(work: str, ours: float, peer: str, theirs: float, target: float | None) -> None:
    """Prints one row of the report. The target is the least ratio of the peer's time to ours."""
    ratio = theirs / ours
    verdict = "" if target is None else f"{target:g}x, {'met' if ratio >= target else 'MISSED'}"
    print(
        f"| {work} | {ours:.3g} s | {peer} | {theirs:.4g} s | {ratio:.4g}x | {verdict} |",
        flush=True,
    )


def remark(text: str) -> None:
    print(f"  {text}", flush=True)


def missing(peer: str) -> None:
    remark(f"not installed, so not timed: {peer}")


def read_fasta(path: Path) -> dict[str, str]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        records = [record.partition("\n") for record in file.read().split(">")[1:]]
    return {name: bases.replace("\n", "") for name, _, bases in records}


def write_fasta(name: str, sequences: Iterable[str]) -> Path:
    with (WORK / name).open("w") as file:
        file.writelines(f">r{i}\n{bases}\n" for i, bases in enumerate(sequences))
    return WORK / name


@cache
def genome() -> dict[str, str]:
    return read_fasta(GENOME)


def windows(lengths: Iterable[int], seed: int = 1) -> list[tuple[str, int, int]]:
    """Random windows of the genome, without N."""
    rng = np.random.default_rng(seed)
    names = list(genome())
    found: list[tuple[str, int, int]] = []
    for length in lengths:
        bases = "N"
        while "N" in bases:
            name = names[rng.integers(len(names))]
            start = int(rng.integers(len(genome()[name]) - length))
            bases = genome()[name][start : start + length]
        found.append((name, start, start + length))
    return found


def bases_of(intervals: Iterable[tuple[str, int, int]]) -> list[str]:
    return [genome()[name][start:end] for name, start, end in intervals]


@cache
def paper_sized_windows() -> list[tuple[str, int, int]]:
    """38,554 windows with the lengths of FANTOM5's robust enhancers."""
    with gzip.open(DATA / "fantom5/robust_whole_genome.bed.gz", "rt") as file:
        rows = [line.split() for line in file if line.startswith("chr")]
    return windows(max(4, int(row[2]) - int(row[1])) for row in rows)


def summary(out: str) -> dict:
    return json.loads((WORK / out / "summary.json").read_text())


def columns(path: Path) -> dict[str, list[str]]:
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    return {column[0]: list(column[1:]) for column in zip(*rows, strict=True)}


def features_of(fasta: Path, *options: object) -> tuple[list[str], np.ndarray]:
    """The names and values that `ensig encode` gives."""
    path = WORK / "features.tsv"
    ensig("encode", fasta, *options, repeats=1, output=path)
    with path.open() as file:
        names = file.readline().split()[1:]
        return names, np.loadtxt(file, usecols=range(1, len(names) + 1))
