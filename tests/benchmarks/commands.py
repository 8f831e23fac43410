"""Every command on a tiny input, a usual one and ten times that, in several shapes."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ensig import Client, offered

from . import bench
from .service import flags_of

# A command, its positional arguments and its options.
Call = tuple[str, list[Path], dict[str, Any]]
TABLES = {"predict", "explain", "encode", "scan", "variants"}
STUDIES: list[tuple[str, dict[str, Any]]] = [
    ("signature", {"runs": 10}),
    ("train", {"learner": "logistic"}),
    ("train", {"learner": "forest"}),
    ("train", {"learner": "knn"}),
    ("train", {"learner": "gapped", "protocol": "published", "runs": 0}),
    ("compare", {"learner": "logistic", "runs": 3}),
    ("enrich", {"motifs": bench.DATA / "motifs/jaspar2014_vertebrates.meme"}),
]


def write_rows(name: str, rows: Sequence[tuple]) -> Path:
    (path := bench.WORK / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def on_records(
    count: int, length: int, ratio: int, models: dict[str, Path]
) -> Iterator[tuple[str, Call]]:
    positives = max(10, count // (1 + ratio))
    bases = bench.bases_of(bench.windows([length] * positives * (1 + ratio)))
    first, second = (
        bench.write_fasta("first.fa", bases[:positives]),
        bench.write_fasta("second.fa", bases[positives:]),
    )
    for name, options in STUDIES:
        label = f"train {options['learner']}" if name == "train" else name
        yield label, (name, [first], options | {"controls": second})
    yield "atlas", ("atlas", [first, second], {"versus": "others", "runs": 10})
    yield "encode", ("encode", [second], {})
    for learner, model in models.items():
        yield f"predict {learner}", ("predict", [model, second], {})
    yield "explain", ("explain", [models["gapped"], second], {})


def on_genome(
    count: int, genome: Path, places: Callable[[int, int], list[tuple[str, int, int]]], model: Path
) -> Iterator[tuple[str, Call]]:
    beds = [
        write_rows(f"caller{i}.bed", places(count // 2, 0) + places(count // 2, i)) for i in (1, 2)
    ]
    yield "controls", ("controls", beds[:1], {"genome": genome})
    yield "signature", ("signature", beds[:1], {"genome": genome, "runs": 10})
    yield (
        "consensus",
        ("consensus", beds, {"genome": genome, "shared": 2, "unique": 1, "learner": "logistic"}),
    )
    yield "predict", ("predict", [model, beds[0]], {"genome": genome})
    yield "scan", ("scan", [model], {"genome": genome, "regions": beds[0]})
    rows = [
        (name, start + 1, base, "ACGT"[base == "A"])
        for name, start, _ in places(count, 3)
        for base in base_at(name, start)
    ]
    yield (
        "variants",
        (
            "variants",
            [model, write_rows("snvs.tsv", [("chrom", "pos", "ref", "alt"), *rows])],
            {"genome": genome},
        ),
    )


def base_at(name: str, start: int) -> str:
    """Sequences of the made genomes are named SOURCE.OFFSET.COPY."""
    source, offset, _ = name.split(".")
    return bench.genome()[source][int(offset) + start]


def made_genome(
    name: str, pieces: list[tuple[str, int, int]]
) -> tuple[Path, Callable[[int, int], list[tuple[str, int, int]]]]:
    names = [f"{source}.{start}.{copy}" for copy, (source, start, _) in enumerate(pieces)]
    with (path := bench.WORK / name).open("w") as file:
        for label, (source, start, end) in zip(names, pieces, strict=True):
            file.write(f">{label}\n")
            bases = bench.genome()[source]
            file.writelines(bases[at : min(at + 60, end)] + "\n" for at in range(start, end, 60))

    def places(count: int, seed: int) -> list[tuple[str, int, int]]:
        rng = np.random.default_rng(seed)
        chosen = rng.integers(len(pieces), size=count)
        starts = [int(rng.integers(pieces[at][2] - pieces[at][1] - 300)) for at in chosen]
        return [
            (names[at], start, start + 300)
            for at, start in zip(chosen, starts, strict=True)
            if base_at(names[at], start) != "N"
        ]

    return path, places


def from_python(client: Client, call: Call) -> None:
    name, inputs, options = call
    if name in TABLES:
        getattr(client, name)(*inputs, **options)
    else:
        client.run(name, inputs, **options).save(bench.WORK / "python-results", overwrite=True)


def seconds_of(call: Call, address: str, client: Client) -> str:
    def line_of(options: dict[str, Any]) -> list[object]:
        out = [] if name in TABLES else ["--overwrite", "--out", bench.WORK / "results"]
        return [name, *inputs, *flags_of(options), *out]

    name, inputs, options = call
    # The server offers each genome under its file's stem.
    stems = {"genome": options["genome"].stem} if "genome" in options else {}
    offers = {option: offered(stem) for option, stem in stems.items()}
    times = [
        bench.ensig(*line_of(options), threads=2, repeats=1).seconds,
        bench.ensig(*line_of(options | stems), "--server", address, repeats=1).seconds,
        bench.seconds_of(partial(from_python, client, (name, inputs, options | offers))),
    ]
    return " / ".join(f"{seconds:.2f}" for seconds in times)


def lookups(genome: Path, places: list[tuple[str, int, int]], model: Path) -> None:
    """ensig also scores the intervals that it cuts out."""
    bed = write_rows("lookups.bed", places)
    ours = bench.ensig("predict", model, bed, "--genome", genome).seconds
    theirs = bench.run("bedtools", "getfasta", "-fi", genome, "-bed", bed).seconds
    bench.compare(
        f"Predicting {len(places):,} intervals of 3 Gb", ours, "`bedtools getfasta`", theirs, None
    )


def main() -> None:
    warnings.simplefilter("ignore")
    models = {}
    for learner in ("logistic", "forest", "gapped"):
        robust = bench.DATA / "fantom5/robust.fa"
        bench.study(
            "train",
            robust,
            "--synthetic",
            "shuffle",
            "--learner",
            learner,
            "--runs",
            0,
            out=learner,
            threads=2,
            repeats=1,
        )
        models[learner] = bench.WORK / learner / "model.ensig"
    scaffolds = made_genome("scaffolds.fa", bench.windows([1300] * 100_000))
    large = made_genome("3gb.fa", [("chr20", 100_000, 25_100_000)] * 120)
    bench.run("samtools", "faidx", large[0], repeats=1)
    for count in (2000, 200_000):
        lookups(large[0], large[1](count, 0), models["logistic"])
    shapes: dict[str, Callable[[int], Iterator[tuple[str, Call]]]] = {
        "300 bp": lambda count: on_records(count, 300, 1, models),
        "50 bp": lambda count: on_records(count, 50, 1, models),
        "5 kb, a tenth as many": lambda count: on_records(count // 10, 5000, 1, models),
        "1:50": lambda count: on_records(count, 300, 50, models),
        "100,000 scaffolds": lambda count: on_genome(count // 2, *scaffolds, models["logistic"]),
        "3 Gb": lambda count: on_genome(count // 2, *large, models["logistic"]),
    }
    counts = (60, 4000, 40_000)
    bench.remark(f"seconds for {counts} records: local / through a server / from Python")
    offers = [
        word for path, _ in (scaffolds, large) for word in ("--genome", f"{path.stem}={path}")
    ]
    with bench.serving(2, *offers) as address, Client(address) as client:
        for shape, calls in shapes.items():
            rows: dict[str, list[str]] = {}
            for count in counts:
                for label, call in calls(count):
                    rows.setdefault(label, []).append(seconds_of(call, address, client))
            for label, cells in rows.items():
                bench.remark(f"{shape}, {label}: {' | '.join(cells)}")
    large[0].unlink()
