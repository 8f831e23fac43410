"""A genome's index changes how much is read, and never the result."""

import gzip
import subprocess

import numpy as np
import pytest

from . import forms
from .program import contents, ensig, random_dna, refusal, write_rows

RNG = np.random.default_rng(1)
BASES = {
    "chr1": random_dna(150_000, RNG) + "NNRY" + random_dna(50_000, RNG).lower(),
    "chr2": random_dna(2**17, RNG),
    "chrM": random_dna(900, RNG),
}


def fasta(bases=BASES, width=60):
    return "".join(
        f">{name} a note\n"
        + "".join(f"{own[at : at + width]}\n" for at in range(0, len(own), width))
        for name, own in bases.items()
    ).encode()


def indexed(folder, content):
    folder.mkdir()
    (path := folder / "genome").write_bytes(content)
    subprocess.run(["samtools", "faidx", path], check=True)
    return path


@pytest.fixture(scope="module")
def results(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    places = [(name, at) for name in ("chr2", "chr1") for at in (2**16 - 99, 0, 2**17 - 400)]
    places += [("chr1", 149_900), ("MT", 500)]
    bed = write_rows(folder / "in.bed", [(name, at, at + 400) for name, at in places])
    snvs = [("chr1", at, BASES["chr1"][at - 1], "AC") for at in (2**16, 1, 2**16 + 1, 200_004)]
    vcf = write_rows(folder / "in.tsv", [("chrom", "pos", "ref", "alt"), *snvs])
    lines = [
        ["encode", bed],
        ["predict", model, bed, "--width", 70_000],
        ["scan", model, "--regions", bed],
        ["variants", model, vcf],
    ]
    return lambda genome: [ensig(*line, "--genome", genome).stdout for line in lines]


@pytest.fixture(scope="module")
def expected(results, tmp_path_factory):
    (path := tmp_path_factory.mktemp("whole") / "genome").write_bytes(forms.bgzip(fasta()))
    found = results(path)
    assert list(contents(path.parent)) == ["genome"]
    return found


@pytest.mark.parametrize("pack", [bytes, forms.bgzip])
@pytest.mark.parametrize(
    "text",
    [fasta(), fasta(width=10**6), fasta().replace(b"\n", b"\r\n"), fasta()[:-1]],
    ids=range(4),
)
def test_only_the_wanted_parts_are_read(text, pack, results, expected, tmp_path):
    assert results(indexed(tmp_path / "sound", pack(text))) == expected
    at = text.rindex(b">") + 20
    path = indexed(tmp_path / "flawed", pack(text[:at] + b"E" + text[at + 1 :]))
    ensig("encode", write_rows(tmp_path / "far.bed", [("chr1", 0, 99)]), "--genome", path)
    error = refusal("encode", write_rows(tmp_path / "near.bed", [("MT", 0, 99)]), "--genome", path)
    assert "'chrM' from base 1: expected DNA" in error


@pytest.mark.parametrize("pack", [bytes, forms.bgzip])
def test_an_index_of_another_file_is_ignored(pack, results, expected, tmp_path):
    others = [
        fasta(width=70),
        fasta(dict(reversed(BASES.items()))),
        fasta({name: BASES[name] for name in ("chr1", "chr2")}),
        fasta(BASES | {"chrM": BASES["chrM"] + "A"}),
        fasta(BASES | {"chrM": BASES["chrM"][:-1]}),
        fasta(BASES | {"chrY": "ACGT"}),
        fasta().replace(b"chr1", b"chr3"),
        fasta({name: "A" * len(own) for name, own in BASES.items()}),
    ]
    for number, other in enumerate(others):
        path = indexed(tmp_path / str(number), pack(other))
        path.write_bytes(pack(fasta()))
        before = contents(path.parent)
        assert results(path) == expected, number
        assert contents(path.parent) == before


def test_a_file_that_cannot_be_sought_is_read_whole(results, expected, tmp_path):
    path = indexed(tmp_path / "genome", forms.bgzip(fasta()))
    for marks in (b"", b"\xff" * 24, bytes(8)):
        path.with_suffix(".gzi").write_bytes(marks)
        assert results(path) == expected
    path.write_bytes(gzip.compress(fasta()))
    assert results(path) == expected


def test_an_index_hides_no_cut_or_repeated_sequence(tmp_path):
    bed = write_rows(tmp_path / "in.bed", [("chr1", 0, 99)])
    path = indexed(tmp_path / "cut", forms.bgzip(fasta()))
    path.write_bytes(path.read_bytes()[:-28])
    assert "cut off" in refusal("encode", bed, "--genome", path)
    path = indexed(tmp_path / "twice", fasta().replace(b"chr2", b"chr1"))
    assert "a second sequence" in refusal("encode", bed, "--genome", path)


def test_real_enhancers_in_any_order_and_in_little_memory(data, hg19, tmp_path):
    def rows(*arguments):
        return sorted(ensig("encode", *arguments).stdout.splitlines())

    lines = (data / "fantom5/robust.bed").read_text().splitlines(keepends=True)
    (shuffled := tmp_path / "in.bed").write_text("".join(RNG.permutation(lines)))
    expected = rows(data / "fantom5/robust.fa")
    assert rows(shuffled, "--genome", hg19, "--memory", "8M") == expected
    assert rows(shuffled, "--genome", hg19) == expected
