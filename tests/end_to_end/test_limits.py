"""Each stated limit, under a cap on memory and on processor time."""

import gzip
import os
import subprocess

import pytest

from .program import command

MIB = 1 << 20


def repeated(text, count, start=b"", end=b""):
    """Gzip data that costs little to make, however long its text."""
    each = max(1, min(count, MIB // len(text)))
    return (
        gzip.compress(start)
        + gzip.compress(text * each, 1) * -(-count // each)
        + gzip.compress(end)
    )


def numbered(pattern, count):
    return b"".join(pattern % number for number in range(count))


def iupac(count):
    return b"".join(
        b"CC" + format(n, "013b").translate({48: "A", 49: "C"}).encode() + b"\n"
        for n in range(count)
    )


SIGNATURE = "signature FASTA --synthetic shuffle --out OUT"
CONSENSUS = "consensus BED b=BED --genome GENOME --out OUT"
# A command, the file {}, and the limit that the refusal gives.
LIMITS = {
    "records": (
        "signature {} --genome GENOME --out OUT",
        lambda: repeated(b"c\t1\t2\n", 6_000_000),
        "5000000",
    ),
    "records with --top": (
        "predict MODEL {} --genome GENOME --top 5",
        lambda: repeated(b"c\t1\t2\t3\n", 6_000_000),
        "5000000",
    ),
    "simulated records": ("simulate --records 3000000 --out OUT", None, "2500000"),
    "cell types": (
        "atlas {} --genome GENOME --label-column 4 --out OUT",
        lambda: numbered(b"chr1\t1\t9\tc%d\n", 2001),
        "2000",
    ),
    "scaffolds": ("encode BED --genome {}", lambda: numbered(b">%d\nA\n", 1_000_001), "1000000"),
    "scanned scaffolds": (
        "scan MODEL --genome {}",
        lambda: numbered(b">%d\nA\n", 1_000_001),
        "1000000",
    ),
    "genome memory": (
        "encode BED --genome {} --memory 20M",
        lambda: repeated(b"ACGT" * 15 + b"\n", 10**8, b">a\n"),
        "20 MiB",
    ),
    "record": (
        "predict MODEL {}",
        lambda: repeated(b"A" * 1023 + b"\n", 3 * MIB, b">a\n"),
        "1000000000",
    ),
    "line": ("predict MODEL {}", lambda: repeated(b"A", 3000 * MIB, b">a\n"), "2000000000"),
    "name": ("predict MODEL {}", lambda: b">" + b"a" * 10_001 + b"\nACGT\n", "10000"),
    "variant": (
        "variants MODEL {} --genome GENOME",
        lambda: b"chr1\t5\tA\t" + b"C" * 100_001,
        "100000",
    ),
    "models": (f"variants {'MODEL ' * 201}{{}} --genome GENOME", lambda: b"chr1\t5\tA\tC\n", "200"),
    "features": ("encode FASTA --features {}", lambda: iupac(6001), "6000"),
    "motif": ("encode FASTA --features {}", lambda: b"A" * 65, "64"),
    "known motifs": (
        f"{SIGNATURE} --motifs {{}}",
        lambda: repeated(b">m\n1\n1\n1\n1\n", 10**8),
        "50000",
    ),
    "known motif's width": (
        f"{SIGNATURE} --motifs {{}}",
        lambda: b">m\n" + (b"1 " * 65 + b"\n") * 4,
        "64",
    ),
    "k": (f"{SIGNATURE} --features kmers:7", None, "6"),
    "runs": (f"{SIGNATURE} --runs 10001", None, "10000"),
    "shards": (f"{SIGNATURE} --shard 1/2001", None, "2000"),
    "study memory": (f"{SIGNATURE} --features kmers:6:stranded --memory 100M", None, "100 MiB"),
    "width": (
        "signature {} --genome GENOME --width 190000 --memory 1G --out OUT",
        lambda: repeated(b"chr1\t1\t2\n", 10**6),
        "1024 MiB",
    ),
    "word": ("train FASTA --synthetic shuffle --learner gapped -l 13 --out OUT", None, "12"),
    "window": ("scan MODEL --genome GENOME --window 1000001", None, "1000000"),
    "callers": (
        f"consensus {' '.join(f'c{n}=BED' for n in range(65))} --runs 0 --out OUT",
        None,
        "64",
    ),
    "contrasts": (
        f"{CONSENSUS} --unique 1 --shared 2,3,4 --width {','.join(map(str, range(10, 60)))}",
        None,
        "2000",
    ),
}


def capped(line, **more):
    # A sanitizer maps terabytes.
    memory = [] if "ASAN_OPTIONS" in os.environ else ["--data=3500000000", "--cpu=60"]
    return subprocess.run(
        ["prlimit", *memory, *line],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **more,
    )


@pytest.mark.parametrize("name", LIMITS)
def test_input_past_a_limit_is_refused(name, planted, genome, model, tmp_path):
    use, content, limit = LIMITS[name]
    (tmp_path / "BED").write_text("chr1\t100\t300\n")
    (tmp_path / "{}").write_bytes(content() if content else b"")
    files = {"FASTA": planted[0], "GENOME": genome.path, "MODEL": model}
    done = capped(
        command(*(files.get(word, word) for word in use.split()), "--threads", 2), cwd=tmp_path
    )
    assert done.returncode == 2 and limit in done.stderr, done.stderr
    assert not (tmp_path / "OUT").exists()


def test_predict_takes_more_records_than_a_study(model, tmp_path):
    (path := tmp_path / "many.fa.gz").write_bytes(repeated(b">r\nACGTGGAA\n", 5_100_000))
    assert (
        capped(command("predict", model, path, "--memory", "50M", "--threads", 2)).returncode == 0
    )


def test_endless_columns_take_no_more_than_their_line(tmp_path):
    (path := tmp_path / "wide.gz").write_bytes(
        repeated(b"\t", 300 * MIB, b"id\tsequence\na\tACGT", b"\n")
    )
    assert capped(command("encode", path)).returncode == 0
