"""Files as people save them, and files that are wrong."""

import pytest

from .forms import ANY_FORMS, BAD_FILES, BED, BED_FORMS, FASTA, FASTA_FORMS
from .program import (
    contents,
    ensig,
    notes,
    printed,
    refusal,
    sequences,
    table,
    write_fasta,
    write_rows,
)


@pytest.mark.parametrize(
    ("clean", "form"),
    [
        pytest.param(FASTA, form, id=f"fasta {name}")
        for name, form in (ANY_FORMS | FASTA_FORMS).items()
    ]
    + [pytest.param(BED, form, id=f"bed {name}") for name, form in (ANY_FORMS | BED_FORMS).items()],
)
def test_every_form_gives_the_clean_result(clean, form, genome, tmp_path):
    path = tmp_path / "my énhancers.txt"
    path.write_bytes(form(clean))
    expected = ensig("encode", "-", "--genome", genome.path, stdin=clean).stdout
    assert ensig("encode", path, "--genome", genome.path).stdout == expected


@pytest.mark.parametrize("form", ANY_FORMS)
def test_every_form_of_genome_gives_the_clean_result(form, genome, tmp_path):
    path = tmp_path / "genome"
    path.write_bytes(ANY_FORMS[form](genome.path.read_bytes()))
    found, expected = (
        ensig("encode", "-", "--genome", g, stdin=BED).stdout for g in (path, genome.path)
    )
    assert found == expected


@pytest.mark.parametrize(
    ("content", "message"),
    BAD_FILES,
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_leaves_nothing(content, message, genome, tmp_path):
    path = tmp_path / "bad.txt"
    path.write_bytes(content)
    error = refusal("signature", path, "--genome", genome.path, "--out", tmp_path / "out")
    assert message in error and "bad" in error
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--features", "kmers:7"], "from 1 to 6, not 7"),
        (["--features", "nonsense"], "--features takes"),
        (["--ranker", "best"], "forward, gini"),
        (["--runs", 0], "--runs must be from 1"),
        (["--keep", "nan"], "--keep"),
        (["--synthetic", "mutate"], "one source of controls"),
        (["--memory", "1M"], "raise --memory"),
        (["--top", 5], "needs a signal"),
        (["--unknown"], "--unknown"),
    ],
)
def test_bad_options_are_refused(options, message, planted, tmp_path):
    assert message in refusal("signature", *planted, *options, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_controls_are_never_chosen_silently(planted, tmp_path):
    error = refusal("signature", planted[0], "--out", tmp_path)
    assert all(choice in error for choice in ("--genome", "--controls", "--synthetic"))


def test_choosing_and_resizing(genome, tmp_path):
    peaks = [
        ("chr1", 1000, 1400, ".", 0, ".", 9.5, -1, -1, 10),
        ("chr1", 5000, 5401, ".", 0, ".", 2, -1, -1, 300),
        ("chrM", 980, 1000, ".", 0, ".", 7, -1, -1, -1),
    ]
    path = write_rows(tmp_path / "in.narrowPeak", peaks)

    def ids(*options):
        return list(printed("encode", path, "--genome", genome.path, *options).id)

    assert ids("--width", 100) == ["chr1:1150-1250", "chr1:5150-5250", "chrM:900-1000"]
    assert ids("--width", 100, "--center", "summit", "--top", 2) == [
        "chr1:960-1060",
        "chrM:900-1000",
    ]
    assert ids("--label-column", 7, "--positive", "<7") == ["chr1:5000-5401"]
    assert ids("--label-column", 7, "--positive", 5) == ["chr1:1000-1400", "chrM:980-1000"]
    other = write_rows(tmp_path / "other.bed", [("1", 1399, 5000)])
    assert ids("--drop-overlapping", other) == ["chr1:5000-5401", "chrM:980-1000"]


def test_dropped_records_are_counted_and_order_does_not_matter(genome, tmp_path):
    rows = [("chr1", 900 * i, 900 * i + 200, "strong" if i % 2 else "weak") for i in range(100)]
    rows += [("chr9", 1, 200, "weak"), ("chrM", 900, 2000, "weak"), ("chr2", 5, 5, "weak")]
    avoid = write_rows(tmp_path / "avoid.bed", [("chr3", 0, 200_000)])
    options = ["--genome", genome.path, "--skip-missing", "--partial-genome", "--avoid", avoid]
    done = ensig(
        "controls", write_rows(tmp_path / "in.bed", rows), *options, "--out", tmp_path / "a"
    )
    assert "--label-column 4" in done.stderr and "'strong', 'weak'" in done.stderr
    assert notes(tmp_path / "a") == {
        "missing_sequence": 1,
        "past_end": 1,
        "no_usable_window": 1,
        "unused_labels": 103,
        "repeats_unmatched": 100,
    }
    made = [line.split() for line in (tmp_path / "a/controls.bed").read_text().splitlines()]
    assert [genome.bases[c][int(s) : int(e)] for c, s, e in made] == sequences(
        tmp_path / "a/controls.fa"
    )
    assert "chr3" not in {chromosome for chromosome, _, _ in made}
    ensig(
        "controls", write_rows(tmp_path / "in.bed", rows[::-1]), *options, "--out", tmp_path / "b"
    )
    assert contents(tmp_path / "a")["controls.fa"] == contents(tmp_path / "b")["controls.fa"]


def test_soft_masked_dna_gets_a_repeat_baseline(planted, tmp_path):
    for name, path, masked in (("p.fa", planted[0], 20), ("c.fa", planted[2], 90)):
        write_fasta(tmp_path / name, [s[:masked].lower() + s[masked:] for s in sequences(path)])
    ensig(
        "signature",
        tmp_path / "p.fa",
        "--controls",
        tmp_path / "c.fa",
        "--runs",
        2,
        "--out",
        tmp_path,
    )
    assert table(tmp_path / "metrics.tsv").set_index("features").auroc["repeat"] == 1


def test_a_damaged_or_newer_model_is_refused(model, planted, tmp_path):
    good = model.read_bytes()
    for content, message in (
        (good[:-5], "damaged"),
        (good[:8] + b"\x09" + good[9:], "newer"),
        (FASTA, "expected a model"),
    ):
        (tmp_path / "m").write_bytes(content)
        assert message in refusal("predict", tmp_path / "m", planted[0])


def test_names_stay_text(model, tmp_path):
    path = write_fasta(tmp_path / "in.fa", [("=1+1", "ACGTAC"), ("\x1b[2J", "ACGTAC")])
    assert list(printed("predict", model, path).id) == ["'=1+1", " [2J"]
