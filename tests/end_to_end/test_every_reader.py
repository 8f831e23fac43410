"""Each kind of file, well or badly saved, wherever a command or the API takes one."""

import os
import subprocess

import numpy as np
import pytest

from ensig import Client, Error

from . import forms
from .program import (
    contents,
    ensig,
    notes,
    printed,
    random_dna,
    read_fasta,
    refusal,
    reverse_complement,
    sequences,
    shell,
    summary,
    write_fasta,
)

# The file under test is {}. Other words in capitals are clean files.
QUICK = "--features kmers:2 --runs 1"
USES = {
    "fasta": [
        f"signature x={{}} --controls FASTA2 {QUICK}",
        f"train x={{}} --controls FASTA2 {QUICK}",
        f"compare x={{}} --controls FASTA2 --learner knn {QUICK}",
        f"atlas x={{}} FASTA2 --versus others {QUICK}",
        f"signature FASTA2 --controls {{}} {QUICK}",
        f"train FASTA2 --synthetic shuffle --test-positives {{}} --test-controls FASTA3 {QUICK}",
        "enrich x={} --controls FASTA2 --motifs JASPAR",
        "controls {} --synthetic mutate",
        "predict MODEL {}",
        "explain MODEL {}",
        "encode {}",
    ],
    "bed": [
        f"signature x={{}} --genome GENOME {QUICK}",
        f"train x={{}} --genome GENOME {QUICK}",
        f"compare x={{}} --genome GENOME --learner knn {QUICK}",
        f"atlas x={{}} BED2 --genome GENOME {QUICK}",
        f"signature BED2 --controls {{}} --genome GENOME {QUICK}",
        "consensus x={} BED2 --runs 0",
        "enrich x={} --genome GENOME --motifs JASPAR",
        "controls BED2 --genome GENOME --avoid {}",
        "encode BED2 --genome GENOME --drop-overlapping {}",
        "scan MODEL --genome GENOME --regions {}",
        "predict MODEL {} --genome GENOME",
        "explain MODEL {} --genome GENOME",
    ],
    "genome": [
        f"signature BED2 --genome {{}} {QUICK}",
        "consensus BED BED2 --genome {} --shared 2 --unique 1 --runs 0",
        "predict MODEL BED --genome {}",
        "scan MODEL --genome {}",
        "scan MODEL --genome {} --regions BED",
        "variants MODEL VCF --genome {}",
    ],
    "activity": [f"atlas {{}} --genome GENOME {QUICK}"],
    "assay": [f"train x={{}} --label-column activity --positive >=0.5 {QUICK}"],
    "vcf": ["variants MODEL {} --genome GENOME"],
    "jaspar": [
        "enrich FASTA --controls FASTA2 --motifs {}",
        f"signature FASTA --controls FASTA2 --motifs {{}} {QUICK}",
    ],
    "meme": ["enrich FASTA --controls FASTA2 --motifs {}"],
    "iupac": ["encode FASTA --features {}"],
}
EVERY_USE = [pytest.param(kind, use, id=use[:45]) for kind, uses in USES.items() for use in uses]
OWN_FORMS = {
    "fasta": [forms.FASTA_FORMS[name] for name in ("rna", "wrapped")],
    "bed": [form for form in forms.BED_FORMS.values() if form(b"") != form(b"\n")],
    "activity": forms.ACTIVITY_FORMS,
    "assay": forms.TABLE_FORMS,
    "vcf": forms.VCF_FORMS,
    "jaspar": forms.SHEET_FORMS,
    "meme": forms.SHEET_FORMS,
    "iupac": [
        bytes.lower,
        lambda text: (
            b'"","x"\n' + b"".join(b'"%d","%s"\n' % one for one in enumerate(text.split(), 1))
        ),
    ],
}


@pytest.fixture(scope="module")
def clean(genome, model, tmp_path_factory):
    rng = np.random.default_rng(1)
    chr1 = genome.bases["chr1"]
    texts = {
        **{
            f"FASTA{n}": "".join(f">s{i}\n{random_dna(60, rng)}\n" for i in range(30))
            for n in ("", 2, 3)
        },
        **{
            f"BED{n}": "".join(f"chr1\t{at}\t{at + 300}\n" for at in range(100000, 160000, step))
            for n, step in (("", 2000), (2, 3000))
        },
        "ACTIVITY": "chrom\tstart\tend\tA\tB\n"
        + "".join(f"chr1\t{i}000\t{i}200\t{i % 2}\t{int(i > 15)}\n" for i in range(1, 31)),
        "ASSAY": "id\tsequence\tactivity\n"
        + "".join(f"s{i}\t{random_dna(60, rng)}\t{i / 40}\n" for i in range(40)),
        "VCF": '##fileformat=VCFv4.2\n##INFO=<ID=AF,Description="a, b">\n'
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        + "".join(
            f"chr1\t{at}\trs{at}\t{chr1[at - 1]}\tAC,GGT\t.\tPASS\tAF=1;DB\n"
            for at in (5000, 100000)
        ),
        "JASPAR": forms.JASPAR.decode(),
        "MEME": forms.MEME.decode(),
        "IUPAC": "GGAA\nTGASTCA\n",
    }
    folder = tmp_path_factory.mktemp("clean")
    for name, text in texts.items():
        (folder / name).write_text(text)
    return {name: folder / name for name in texts} | {"GENOME": genome.path, "MODEL": model}


def line_of(use, path, clean, out):
    words = [clean.get(word, word.replace("{}", str(path))) for word in use.split()]
    prints = words[0] in ("predict", "explain", "encode", "scan", "variants")
    return words + ([] if prints else ["--overwrite", "--out", out])


def result_of(use, path, clean, out, *options, **more):
    said = ensig(*line_of(use, path, clean, out), *options, **more).stdout
    files = contents(out) if out.exists() else {}
    # The name of the file appears only in enrichment.tsv, as its second column.
    name = b"stdin" if path == "-" else os.fsencode(path)
    return sorted(said.splitlines()), {
        key: text.replace(name, b"")
        for key, text in files.items()
        if key.endswith((".tsv", ".bed", ".fa"))
    }


@pytest.mark.parametrize(("kind", "use"), EVERY_USE)
def test_every_form_gives_the_clean_result(kind, use, clean, server, tmp_path):
    source, out = clean[kind.upper()], tmp_path / "out"
    expected = result_of(use, source, clean, out)
    path = tmp_path / "my énhancers.txt"
    for index, form in enumerate([*forms.ANY_FORMS.values(), *OWN_FORMS.get(kind, [])]):
        if form is forms.BED_FORMS["ensembl"] and "--runs 0" in use:
            continue  # Without a genome, the fragments keep the first file's spelling.
        path.write_bytes(form(source.read_bytes()))
        assert result_of(use, path, clean, out, "--server", server) == expected, index
    worst = forms.bgzip(b"\xef\xbb\xbf" + source.read_bytes().replace(b"\n", b"\r\n\r\n").strip())
    assert result_of(use, "-", clean, out, stdin=worst) == expected
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["cp", source, pipe]):
        assert result_of(use, pipe, clean, out) == expected


@pytest.mark.parametrize(("kind", "use"), EVERY_USE)
def test_a_wrong_file_is_refused_by_name(kind, use, clean, server, tmp_path):
    text = clean[kind.upper()].read_bytes()
    wrong = {
        "empty": b"",
        "2bit": b"\x43\x27\x41\x1a\0\0\0\0",
        "spreadsheet": b"PK\x03\x04\0\0",
        "UTF-16": text.decode().encode("utf-16"),
        "HTML": b"<!DOCTYPE html>\n<html>404</html>\n",
        "cut off": forms.bgzip(text)[:-28],
        "expected" if kind in ("fasta", "genome") else "": b">p\nMEEPQSDPSVEPPLSQ\n",
        "line 1": b"@read\nACGT\n+\nIIII\n",
    }
    if kind == "bed":
        wrong |= {
            "line 31: the start": text + b"chr1\t9\t5\n",
            "line 31: the end": text + b"chr1\t9\tx\n",
        }
    for index, (cause, content) in enumerate(wrong.items()):
        (path := tmp_path / "wrong.txt").write_bytes(content)
        where = ["--server", server] * (index % 2)
        error = refusal(*line_of(use, path, clean, tmp_path / "out"), *where)
        assert cause in error and "wrong.txt" in error
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "use",
    [
        use
        for use in USES["bed"]
        if "GENOME" in use and "GENOME --avoid" not in use and "--drop" not in use
    ],
)
def test_intervals_that_the_genome_lacks(use, clean, tmp_path):
    path, out = tmp_path / "in.bed", tmp_path / "out"
    expected = result_of(use, clean["BED"], clean, tmp_path / "expected")
    for row, cause, flag in (
        (b"chr9\t1\t400\n", "'chr9'", "--skip-missing"),
        (b"chrM\t700\t1001\n", "assemblies", "--partial-genome"),
    ):
        path.write_bytes(clean["BED"].read_bytes() + row)
        error = refusal(*line_of(use, path, clean, out))
        assert cause in error and (flag in error) == (flag == "--skip-missing")
        assert result_of(use, path, clean, out, flag) == expected


def test_the_api_reads_and_refuses_as_the_command_does(server, genome):
    with Client(server) as client:
        for clean, own in ((forms.FASTA, forms.FASTA_FORMS), (forms.BED, forms.BED_FORMS)):
            expected = client.encode(clean, genome=genome.path)
            for form in (forms.ANY_FORMS | own).values():
                assert client.encode(form(clean), genome=genome.path).equals(expected)
        for content, message in forms.BAD_FILES:
            with pytest.raises(Error, match=f"{message}.*INVALID_ARGUMENT"):
                client.signature(content, genome=genome.path)


def test_bed_on_sequences_that_are_named_like_places(tmp_path):
    genome = write_fasta(tmp_path / "cut.fa", [("chr1:100-112", "AAAACCCCGGGG")])
    (bed := tmp_path / "sites.bed").write_text("chr1:100-112\t2\t10\n")
    assert printed("encode", bed, "--genome", genome, "--features", "kmers:1")["A/T"][0] == 0.25


@pytest.mark.parametrize("learner", ["logistic", "forest", "knn", "gapped"])
def test_strand_unknown_bases_and_odd_names(learner, planted, tmp_path):
    ensig(
        "train",
        *planted,
        "--learner",
        learner,
        "--runs",
        0,
        "--out",
        tmp_path,
        *["-l", 6, "-k", 4] * (learner == "gapped"),
    )
    bases = sequences(planted[0])[0]
    records = [
        ("", bases),
        ("twin", reverse_complement(bases)),
        ("twin", bases[:90] + "RYKMN" + bases[90:]),
        ("n", bases[:90] + "NNNNN" + bases[90:]),
    ]
    rows = printed(
        "predict",
        tmp_path / "model.ensig",
        write_fasta(tmp_path / "in.fa", [*records, ("none", "NNNACGNN")]),
    )
    assert (
        rows.score[0] == pytest.approx(rows.score[1], abs=1e-4) and rows.score[2] == rows.score[3]
    )
    assert list(rows.status) == ["ok"] * 4 + ["no_usable_window"] and np.isnan(rows.score[4])


def test_a_long_record_is_used_whole_and_twins_are_left_out(planted, tmp_path):
    long = "AC" * 500_000 + "G" * 1_000_000
    twin = reverse_complement(read_fasta(planted[2])[0][1])
    path = write_fasta(tmp_path / "in.fa", [long, twin, *sequences(planted[0])])
    assert printed("encode", path, "--features", "kmers:1")["A/T"][0] == 0.25
    done = ensig("train", path, *planted[1:], "--out", tmp_path / "out")
    assert "--width" in done.stderr and notes(tmp_path / "out")["in_both_classes"] == 2
    assert summary(tmp_path / "out")["contrasts"][0]["positives"] == 601


def test_other_projects_files(data, model, planted, tmp_path):
    folder = data / "formats"
    refused = {"f001": "protein"}
    for path in [
        *folder.rglob("*.fa"),
        *folder.rglob("*.fasta"),
        *folder.glob("biopython/Fasta/*"),
    ]:
        if refused.get(path.name):
            assert refused[path.name] in refusal("predict", model, path)
        else:
            assert len(printed("predict", model, path)) == path.read_text().count(">"), path
    for path in folder.rglob("*.2bit"):
        assert "2bit" in refusal("predict", model, path)
    for path in folder.rglob("*.bed"):
        ensig("consensus", f"a={path}", f"b={path}", "--runs", 0, "--overwrite", "--out", tmp_path)
        rows = [
            line.split()[:3]
            for line in path.read_text().splitlines()
            if line.strip() and not line.startswith(("#", "track", "browser"))
        ]
        (tmp_path / "rows").write_text(
            "".join("\t".join(row) + "\n" for row in rows if row[1] != row[2])
        )
        merged = shell("sort -k1,1 -k2,2n rows | bedtools merge", tmp_path, LC_ALL="C")
        assert merged == shell("cut -f1-3 fragments.tsv", tmp_path), path
    for name, count in (("SRF.pfm", 1), ("minimal_test.meme", 3)):
        ensig(
            "enrich",
            *planted,
            "--motifs",
            folder / "biopython/motifs" / name,
            "--out",
            tmp_path / name,
        )
        assert len(summary(tmp_path / name)["enrichment"]["motifs"]) == count
