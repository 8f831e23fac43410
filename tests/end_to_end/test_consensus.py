"""Shared and unique regions, against bedtools and SciPy."""

import gzip
import subprocess

import numpy as np
import pytest
from scipy import stats

from .program import contents, ensig, notes, refusal, summary, table, write_rows

GM12878 = [
    "dnase.narrowPeak",
    "p300.narrowPeak",
    "h3k27ac.broadPeak",
    "chromhmm.bed",
    "faire.narrowPeak",
    "cage.bed",
]


def bedtools(*arguments):
    return subprocess.run(
        ["bedtools", *map(str, arguments)], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("seed", range(20))
def test_fragments_equal_those_of_bedtools(seed, tmp_path):
    rng = np.random.default_rng(seed)
    files, merged = [], []
    for caller in range(rng.integers(2, 6)):
        # On a coarse grid, many intervals touch, nest or repeat.
        rows = [
            (f"chr{rng.integers(1, 3)}", start, start + 10 * rng.integers(1, 9))
            for start in 10 * rng.integers(0, 60, 25)
        ]
        files.append(write_rows(tmp_path / f"{caller}.bed", rows))
        merged.append(write_rows(tmp_path / f"{caller}.merged", sorted(rows)))
        merged[-1].write_text(bedtools("merge", "-i", merged[-1]))
    ensig("consensus", *files, "--runs", 0, "--out", tmp_path / "out")
    assert (tmp_path / "out/fragments.tsv").read_text() == bedtools("multiinter", "-i", *merged)


@pytest.fixture
def callers(tmp_path):
    """Three callers that share every fourth locus, and each have their own too."""
    return [
        write_rows(
            tmp_path / f"{name}.bed",
            [
                (f"chr{1 + i % 3}", 1500 * i + 20 * own, 1500 * i + 300)
                for i in range(1, 125)
                if i % 4 in (0, own + 1)
            ],
        )
        for own, name in enumerate("abc")
    ]


def test_published_grid_and_tests(callers, genome, server, tmp_path):
    study = [
        "consensus",
        *callers,
        "--genome",
        genome.path,
        "--shared",
        3,
        4,
        "--unique",
        1,
        "--width",
        200,
        400,
        "--protocol",
        "published",
        "--trees",
        10,
    ]
    done = ensig(*study, "--threads", 1, "--out", tmp_path / "a")
    ensig(*study, "--server", server, "--out", tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert "--shared 4 and --unique 1 leave 0" in done.stderr
    assert len(table(tmp_path / "a/consensus.tsv")) == 2 * 2 * 3
    for row in summary(tmp_path / "a")["consensus"]["rows"]:
        folds = {contrast["contrast"]: contrast["folds"] for contrast in row["contrasts"]}
        for pair in row["comparisons"]:
            expected = stats.mannwhitneyu(folds[pair["first"]], folds[pair["second"]])
            assert (pair["u"], pair["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    background = tmp_path / "a/background_shared3_400bp.bed"
    assert len(background.read_text().splitlines()) == 31
    assert bedtools("intersect", "-a", background, "-b", *callers) == ""


def test_rigorous_finds_no_difference_in_random_dna(callers, genome, tmp_path):
    ensig(
        "consensus",
        *callers,
        "--genome",
        genome.path,
        "--shared",
        2,
        "--unique",
        1,
        "--trees",
        20,
        "--out",
        tmp_path,
    )
    shares = table(tmp_path / "callers.tsv").groupby("set")
    assert shares.regions.first().to_dict() == {"shared2_500bp": 31, "unique1_500bp": 93}
    assert list(shares.share.mean()) == pytest.approx([1, 1 / 3], abs=1e-5)
    pairs = table(tmp_path / "comparisons.tsv")
    assert ((pairs.low < pairs.difference) & (pairs.difference < pairs.high)).all()
    assert ((pairs.low < 0) & (pairs.high > 0)).mean() > 0.6


def test_bad_options_are_refused(callers, genome, tmp_path):
    options = ["--genome", genome.path, "--out", tmp_path / "out", "--unique", 3, "--shared"]
    assert "below --shared" in refusal("consensus", *callers, *options, 3)
    assert "too few regions" in refusal("consensus", *callers, *options, 5)
    assert "NAME=FILE" in refusal("consensus", *callers, callers[0], *options, 4)


def test_published_protocol_on_gm12878(data, hg19, tmp_path):
    files = [data / "gm12878" / name for name in GM12878]
    ensig(
        "consensus",
        *files,
        "--genome",
        hg19,
        "--shared",
        3,
        "--unique",
        1,
        "--protocol",
        "published",
        "--out",
        tmp_path,
    )
    assert (tmp_path / "fragments.tsv").read_bytes() == gzip.decompress(
        (data / "gm12878/expected/multiinter_500bp.tsv.gz").read_bytes()
    )
    assert len((tmp_path / "shared3_500bp.bed").read_text().splitlines()) == 2463
    rows = table(tmp_path / "consensus.tsv").query("features == 'kmers:4:stranded'")
    # scikit-learn gives 0.72 to 0.75 for shared against background, by the background's draw.
    assert list(rows.cv_accuracy) == pytest.approx([0.64, 0.735, 0.62], abs=0.02)


def test_rigorous_protocol_on_liver(data, hg19, tmp_path):
    files = sorted((data / "liver").iterdir())
    ensig("consensus", *files, "--genome", hg19, "--shared", 3, 5, "--unique", 1, "--out", tmp_path)
    assert notes(tmp_path)["too_few_regions"] == 1
    assert set(table(tmp_path / "consensus.tsv").shared) == {3}
    hits = [
        line.split()
        for line in bedtools(
            "intersect", "-wa", "-wb", "-a", tmp_path / "unique1_500bp.bed", "-b", *files
        ).splitlines()
    ]
    assert len({tuple(hit[:4]) for hit in hits}) == len({tuple(hit[:3]) for hit in hits}) > 500
