"""scan, variants, explain and weights agree with predict."""

import io
import re
import subprocess

import numpy as np
import pandas as pd
import pyBigWig
import pytest

from .program import (
    ensig,
    printed,
    random_dna,
    refusal,
    reverse_complement,
    sequences,
    write_fasta,
    write_rows,
)

LEARNERS = {
    "logistic": [],
    "tels346": ["--features", "tels346"],
    "long motifs": ["--features", "motifs.txt"],
    "gapped": ["--learner", "gapped", "-l", 8, "-k", 5, "--focus", 0.5],
}
ADDITIVE = list(LEARNERS)
LEARNERS |= {
    name: ["--learner", name, "--features", "kmers:3"] for name in ("forest", "bagged", "knn")
}


@pytest.fixture(scope="module")
def models(planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "motifs.txt").write_text("GGAA\nTGACNNW\nRY\n")
    for name, options in LEARNERS.items():
        options = [folder / word if word == "motifs.txt" else word for word in options]
        ensig("train", f"{name}={planted[0]}", *planted[1:], *options, "--out", folder / name)
    return {name: folder / name / "model.ensig" for name in LEARNERS}


def scores(model, records, folder):
    return printed("predict", model, write_fasta(folder / "windows.fa", records)).score.to_numpy()


def track(*arguments):
    return pd.read_csv(
        io.StringIO(ensig("scan", *arguments).stdout),
        sep="\t",
        names=["chrom", "start", "end", "score"],
    )


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(("window", "step"), [(200, 50), (31, 77)])
def test_scan_agrees_with_predict(learner, window, step, models, tmp_path):
    rng = np.random.default_rng(1)
    bases = {
        "a": random_dna(530_000, rng).lower()
        + "N" * 500
        + random_dna(900, rng)
        + "n"
        + random_dna(333, rng),
        "short": "ACGT",
        "b": random_dna(200, rng),
    }
    path = write_fasta(tmp_path / "genome.fa", bases.items())
    found = track(
        models[learner], "--genome", path, "--window", window, "--step", step, "--whole-windows"
    )
    windows = [
        (c, s, s + window) for c in bases for s in range(0, len(bases[c]) - window + 1, step)
    ]
    expected = scores(models[learner], [bases[c][s:e] for c, s, e in windows], tmp_path)
    usable = ~np.isnan(expected)
    assert list(zip(found.chrom, found.start, found.end, strict=True)) == [
        w for w, ok in zip(windows, usable, strict=True) if ok
    ]
    assert list(found.score) == pytest.approx(list(expected[usable]), rel=2e-5, abs=2e-5)


def test_bigwig_candidates_and_regions(models, genome, server, tmp_path):
    scan = [models["logistic"], "--genome", genome.path]
    whole = track(*scan, "--whole-windows")
    middles = track(*scan, "--server", server)
    assert (middles.start == whole.start + 75).all() and (middles.end == whole.start + 125).all()
    ensig(
        "scan",
        *scan,
        "--bigwig",
        tmp_path / "a.bw",
        "--candidates",
        tmp_path / "a.bed",
        "--threshold",
        1.2345,
    )
    with pyBigWig.open(str(tmp_path / "a.bw")) as bigwig:
        assert bigwig.chroms() == {name: len(bases) for name, bases in genome.bases.items()}
        rows = np.concatenate([bigwig.intervals(name) for name in genome.bases])
    assert np.allclose(rows, middles[["start", "end", "score"]], atol=1e-4, rtol=0)
    above = whole[whole.score > 1.2345].to_csv(sep="\t", header=False, index=False)
    merged = subprocess.run(
        ["bedtools", "merge"], input=above, capture_output=True, text=True, check=True
    ).stdout
    assert (
        [line.split()[:3] for line in (tmp_path / "a.bed").read_text().splitlines()]
        == [line.split() for line in merged.splitlines()]
        != []
    )
    assert "already exists" in refusal("scan", *scan, "--bigwig", tmp_path / "a.bw")

    regions = write_rows(
        tmp_path / "r.bed", [("2", 1200, 1500), ("chr1", 0, 199), ("chr2", 1000, 1300)]
    )
    inside = middles[(middles.chrom == "chr2") & middles.start.between(1075, 1375)]
    assert np.allclose(
        track(*scan, "--regions", regions).iloc[:, 1:], inside.iloc[:, 1:], atol=1e-4, rtol=0
    )


def test_candidates_have_the_asked_false_positive_rate(models, tmp_path):
    ensig("simulate", "--records", 5000, "--length", 200, "--seed", 4, "--out", tmp_path)
    ensig(
        "scan",
        models["gapped"],
        "--genome",
        tmp_path / "controls.fa",
        "--candidates",
        tmp_path / "a.bed",
        "--false-positive-rate",
        0.1,
    )
    assert len((tmp_path / "a.bed").read_text().splitlines()) == pytest.approx(500, abs=200)


def test_variants_agree_with_predict(models, genome, tmp_path):
    bases = genome.bases["chr1"]
    other = {"A": "C", "C": "G", "G": "T", "T": "A"}
    alleles = [
        (1000, bases[999], other[bases[999]]),
        (1000, bases[999], bases[999] + "GGAA"),
        (2000, bases[1999:2004], bases[1999]),
        (5, bases[4], other[bases[4]]),
    ]
    rows = [
        ("1", 1000, "rs1", alleles[0][1], f"{alleles[0][2]},{alleles[1][2]}"),
        *(("chr1", p, ".", r.lower(), a) for p, r, a in alleles[2:]),
        ("chr1", 1000, ".", other[bases[999]], "A"),
        ("chr1", 1000, ".", bases[999], "<DEL>"),
        ("chr9", 1, ".", "A", "C"),
    ]
    header = [
        ["##fileformat=VCFv4.2"],
        ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"],
    ]
    vcf = write_rows(tmp_path / "in.vcf", header + [(*row, ".", ".", "A=1;B=2") for row in rows])
    found = printed("variants", *models.values(), vcf, "--genome", genome.path)
    for name, model in models.items():
        own = found[found.model == name]
        assert list(own.status) == ["ok"] * 4 + [
            "ref_mismatch",
            "unsupported_allele",
            "missing_sequence",
        ]
        windows = [
            bases[max(0, p - 101) : p - 1] + allele + bases[p - 1 + len(r) :][:99]
            for p, r, a in alleles
            for allele in (r, a)
        ]
        expected = np.diff(scores(model, windows, tmp_path))[::2]
        assert list(own.delta[:4]) == pytest.approx(list(expected), abs=1e-4)
        assert own[:4].sort_values("delta", key=abs).percentile.is_monotonic_increasing

    gwas = tmp_path / "gwas.csv"
    gwas.write_text(
        f"SNP,CHR,BP,A1,A2,P\r\nrs1,1,1e+03,{alleles[0][1]},{alleles[0][2]},0.1\r\nrs1,1,1000,{alleles[0][2]},{alleles[0][1]},0.1\r\n"
    )
    assert (
        list(printed("variants", models["logistic"], gwas, "--genome", genome.path).delta)
        == [found.delta[0]] * 2
    )
    wrong = write_rows(
        tmp_path / "wrong.vcf",
        header + [("chr1", p, ".", "A", "C", ".", ".", ".") for p in range(1, 100)],
    )
    assert "different assemblies" in refusal(
        "variants", models["logistic"], wrong, "--genome", genome.path
    )


@pytest.mark.parametrize("learner", ADDITIVE)
def test_contributions_and_bias_add_up_to_the_score(learner, models, tmp_path):
    rng = np.random.default_rng(2)
    records = [random_dna(60, rng) + "N" + random_dna(40, rng), "AC", random_dna(70_000, rng)]
    expected = scores(models[learner], records, tmp_path)
    found = printed("explain", models[learner], tmp_path / "windows.fa").groupby("id")
    assert list(found.contribution.sum(min_count=1)) == pytest.approx(
        list(expected), abs=1e-4, nan_ok=True
    )
    assert list(found.base.agg("".join)) == ["bias" + records[0], "bias", "bias" + records[2]]
    assert found.get_group("r0").contribution[61] == 0


def test_exported_weights_give_the_score(models, tmp_path):
    header, *lines = ensig("weights", models["gapped"]).stdout.splitlines()
    weights = {kmer: float(weight) for kmer, weight in map(str.split, lines)}
    assert header.startswith("#") and len(weights) == (4**8 + 4**4) // 2
    # Alone, an l-mer that is far from its reverse complement always has the same norm.
    lmers = ["AAAAAAAA", "GGAAGGAA", "CCTCTTCC", "AGGAAAGA"]
    exported = [weights[min(lmer, reverse_complement(lmer))] for lmer in lmers]
    assert np.corrcoef(exported, scores(models["gapped"], lmers, tmp_path))[0, 1] == pytest.approx(
        1, abs=1e-8
    )
    logistic = printed("weights", models["logistic"]).set_index("#kmer").weight
    assert set(logistic.nlargest(2).index) == {"GGAA", "GTCA"}
    assert "not a sum" in refusal("weights", models["forest"])
    assert "stranded" in refusal("weights", models["tels346"])
    assert printed("describe", models["gapped"]).window[0] == 200


def test_breaking_a_ctcf_site_lowers_the_score_and_explain_peaks_there(data, tmp_path):
    task = data / "fastsk"
    ensig(
        "train",
        task / "CTCF.train.pos.fa",
        "--controls",
        task / "CTCF.train.neg.fa",
        "--learner",
        "gapped",
        "--runs",
        0,
        "--out",
        tmp_path,
    )
    sites = {
        f"s{i}": (bases, site.span())
        for i, bases in enumerate(sequences(task / "CTCF.test.pos.fa"))
        if (site := re.search("CC[AG][CG][CT]AG[AG][GT]GG", bases))
    }
    assert len(sites) > 50
    path = write_fasta(tmp_path / "sites.fa", [(name, bases) for name, (bases, _) in sites.items()])
    rows = [
        (name, at + 1, base, "T" if base != "T" else "C")
        for name, (bases, _) in sites.items()
        for at, base in enumerate(bases)
    ]
    effects = printed(
        "variants", tmp_path / "model.ensig", write_rows(tmp_path / "v.tsv", rows), "--genome", path
    )
    inside = np.array(
        [sites[name][1][0] < position <= sites[name][1][1] for name, position, _, _ in rows]
    )
    assert effects.delta[inside].mean() < -3 * effects.delta[~inside].abs().mean()
    assert effects.percentile[inside].median() > 85
    bases = printed("explain", tmp_path / "model.ensig", path).query("position > 0")
    peaks = bases.loc[bases.groupby("id").contribution.idxmax()]
    assert (
        np.mean([sites[p.id][1][0] < p.position <= sites[p.id][1][1] for p in peaks.itertuples()])
        > 0.9
    )
