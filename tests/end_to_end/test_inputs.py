"""Files as people save them, and files that are wrong."""

import gzip
import subprocess

import pytest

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

FASTA = b">a\nACGTTGCAAGGCTTAACG\n>b\nGGAATTCCGGAATGACCA\n"
BED = b"chr1\t100000\t100200\nchr2\t5\t300\nchrM\t0\t50\n"


def bgzip(content):
    return subprocess.run(["bgzip"], input=content, capture_output=True, check=True).stdout


ANY_FORMS = {
    "gzip": gzip.compress,
    "joined gzip": lambda text: gzip.compress(text[:9]) + gzip.compress(text[9:]),
    "bgzip": bgzip,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \n"),
    "no final newline": lambda text: text[:-1],
    "trailing spaces": lambda text: text.replace(b"\n", b"  \n"),
}
FASTA_FORMS = {
    "lower case": bytes.lower,
    "rna": lambda text: text.replace(b"T", b"U"),
    "description": lambda text: text.replace(b">a", b">a an enhancer, \xe9"),
    "wrapped": lambda text: text.replace(b"AA", b"A\nA"),
    "table": lambda _: b"Sequence list\nID,Sequence\na,ACGTTGCAAGGCTTAACG\nb,GGAATTCCGGAATGACCA\n",
}
BED_FORMS = {
    "spaces": lambda text: text.replace(b"\t", b"  "),
    "commas": lambda text: text.replace(b"\t", b","),
    "semicolons": lambda text: b"sep=;\n" + text.replace(b"\t", b";") + b";;\n",
    "browser": lambda text: b"browser position chr1:1-9\ntrack name=x\n# sequence data\n" + text,
    "title": lambda text: b"Table S1. Enhancer sequence coordinates\nChr\tStart\tEnd\n" + text,
    "own header": lambda text: b"where\tfrom\tto\n" + text,
    "scientific": lambda text: text.replace(b"100000", b"1e+05"),
    "ensembl": lambda text: text.replace(b"chrM", b"MT").replace(b"chr", b""),
    "bed6": lambda text: text.replace(b"\n", b"\tpeak one\t0\t-\n"),
    "write.csv": lambda _: (
        b'"","V1","V2","V3"\n"1","chr1",1e+05,100200\n"2","chr2",5,300\n"3","chrM",0,50\n'
    ),
    "write.table": lambda _: (
        b'"chr" "start" "end"\n"1" "chr1" 1e+05 100200\n"2" "chr2" 5 300\n"3" "chrM" 0 50\n'
    ),
    "granges": lambda _: (
        b"seqnames,start,end,width\nchr1,100001,100200,200\nchr2,6,300,295\nchrM,1,50,50\n"
    ),
    "reordered": lambda _: (
        b'end,note,chrom,start\n100200,"a, ""b""\nc",chr1,100000\n300,,chr2,5\n50,,chrM,0\n'
    ),
}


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
    [
        (b"", "an empty file"),
        (b">p\nMEEPQSDPSVEPPLSQETFSDLWKLLPEN\n", "line 2: expected DNA"),
        (b"@read\nACGT\n+\nIIII\n", "FASTQ"),
        (b"\x43\x27\x41\x1a\0\0\0\0", "2bit"),
        (b"PK\x03\x04\0\0", "spreadsheet"),
        (FASTA.decode().encode("utf-16"), "UTF-16"),
        (b"<!DOCTYPE html>\n<html>404</html>\n", "HTML"),
        (gzip.compress(FASTA * 100)[:-12], "cut off"),
        (bgzip(FASTA * 100)[:-28], "cut off"),
        (BED + b"chr1\t300\t200\n", "line 4: the start 300 is after the end 200"),
        (b"chr1\t-5\t200\n" + BED, "line 1: the start must be a whole number"),
        (b"chr1\tabc\t200\n" + BED, "line 1: the start must be a whole number"),
        (b"chr1\t200\n" + BED, "line 1: expected"),
        (BED + b"chr1\t200\n", "line 4: expected at least 3 columns"),
        (BED + b"chr9\t1\t200\n", "'chr9'"),
        (BED + b"chrM\t900\t1001\n", "different assemblies"),
        (b"chrom\tstart\tend\n", "no rows"),
        (FASTA, "at least 5 groups"),
    ],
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


def test_other_projects_files_are_read_or_refused_clearly(data, model):
    for name in (
        "htslib/faidx.fa",
        "htslib/ce.fa",
        "biopython/Fasta/dups.fasta",
        "bedtools/getfasta/test.iupac.fa",
    ):
        path = data / "formats" / name
        assert len(printed("predict", model, path)) == path.read_text().count(">")
    assert "2bit" in refusal(
        "predict", model, data / "formats/biopython/TwoBit/sequence.bigendian.2bit"
    )
