"""Motif enrichment, against a plain scan and SciPy."""

import numpy as np
import pytest
from scipy import stats

from .program import ensig, refusal, sequences, summary, table, write_fasta

SITES = {
    "AP1": "TGACTCAT",
    "AP1b": "ATGAGTCA",
    "ETS": "CAGGAAGT",
    "EBOX": "CCACGTGG",
    "LOOSE": "AAT",
}
COUNTS = {
    name: np.array([[17 if base == letter else 1 for base in "ACGT"] for letter in site])
    for name, site in SITES.items()
}


def write_motifs(path, form):
    text = (
        "MEME version 4\n\nBackground letter frequencies\nA 0.25 C 0.25 G 0.25 T 0.25\n\n"
        if form == "meme"
        else ""
    )
    for name, counts in COUNTS.items():
        if form == "meme":
            text += f"MOTIF id{name} {name}\n"
            text += f"letter-probability matrix: alength= 4 w= {len(counts)} nsites= 20\n"
            text += "".join(" ".join(map(str, row / 20)) + "\n" for row in counts) + "URL none\n"
        else:
            text += f">id{name}\t{name}\r\n" + "".join(
                f"{base} [ {' '.join(map(str, row))} ]\r\n"
                for base, row in zip("ACGT", counts.T, strict=True)
            )
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    ensig(
        "simulate",
        "--motif",
        "TGACTCAT",
        "--motif",
        "CAGGAAGT",
        "--copies",
        1,
        "--length",
        100,
        "--records",
        500,
        "--out",
        folder,
    )
    return [folder / "enhancers.fa", "--controls", folder / "controls.fa"]


def best_scores(counts, records, controls):
    codes = [np.array(["ACGT".index(base) for base in bases]) for bases in records]
    strands = [np.array(["ACGT".index(base) for base in bases]) for bases in controls]
    strands += [3 - strand[::-1] for strand in strands]
    tables = []
    for order in range(3):
        seen = np.full((4,) * (order + 1), 0.1)
        for strand in strands:
            np.add.at(seen, tuple(strand[i : len(strand) - order + i] for i in range(order + 1)), 1)
        tables.append(np.log2(seen / seen.sum(-1, keepdims=True)))
    logs = np.log2((counts + 0.1 * 2 ** tables[0]) / 20.1)
    best = []
    for c in codes:
        background = np.r_[
            tables[0][c[0]], tables[1][c[0], c[1]], tables[2][c[:-2], c[1:-1], c[2:]]
        ]
        windows, expected = (
            np.lib.stride_tricks.sliding_window_view(v, len(logs)) for v in (c, background)
        )
        best.append(
            max(
                (m[np.arange(len(logs)), windows].sum(1) - expected.sum(1)).max()
                for m in (logs, logs[::-1, ::-1])
            )
        )
    return np.array(best)


@pytest.mark.parametrize("control_length", [100, 70])
def test_counts_and_p_values(control_length, marked, tmp_path):
    positives, controls = (
        sequences(marked[0]),
        [bases[:control_length] for bases in sequences(marked[2])],
    )
    inputs = [marked[0], "--controls", write_fasta(tmp_path / "c.fa", controls)]
    for form in ("meme", "jaspar"):
        ensig(
            "enrich",
            *inputs,
            "--motifs",
            write_motifs(tmp_path / f"m.{form}", form),
            "--out",
            tmp_path / form,
        )
    found = table(tmp_path / "meme/enrichment.tsv")
    assert found.drop(columns="DB").equals(
        table(tmp_path / "jaspar/enrichment.tsv").drop(columns="DB")
    )
    assert set(found.ALT_ID[found.EVALUE < 0.05]) == {"AP1", "AP1b", "ETS"}
    tested = summary(tmp_path / "meme")["enrichment"]
    p, n = tested["positives"], tested["controls"]
    assert (p, n) == pytest.approx((450, 450), abs=1)
    for row in found.itertuples():
        width = len(SITES[row.ALT_ID])
        if control_length == 100:
            expected = stats.fisher_exact([[row.TP, p - row.TP], [row.FP, n - row.FP]], "greater")[
                1
            ]
        else:
            share = p * (101 - width) / (p * (101 - width) + n * (71 - width))
            expected = stats.binom.sf(row.TP - 1, row.TP + row.FP, share)
        assert pytest.approx((expected, 5 * expected), rel=1e-5, abs=0) == (row.PVALUE, row.EVALUE)
        assert (row.TP + 1) / (p + 1) / ((row.FP + 1) / (n + 1)) == pytest.approx(
            row.ENR_RATIO, rel=1e-5
        )
        scores = best_scores(COUNTS[row.ALT_ID], positives + controls, controls)
        if row.SCORE_THR > 0:
            assert np.abs(scores[:500] - row.SCORE_THR).min() < 1e-3
        passing = scores >= row.SCORE_THR - 1e-4
        assert pytest.approx((0.9 * passing[:500].sum(), 0.9 * passing[500:].sum()), abs=9) == (
            row.TP,
            row.FP,
        )
    expected_q = np.minimum.accumulate((found.PVALUE * 5 / found.RANK)[::-1])[::-1]
    assert list(found.QVALUE) == pytest.approx(list(expected_q), rel=1e-4, abs=0)
    words = table(tmp_path / "meme/site_kmers.tsv")
    assert list(words.groupby("k").frequency.sum()) == pytest.approx([1, 1], abs=1e-4)
    assert {"GTCA/TGAC", "GGAA/TTCC"} <= set(words.query("k == 4").nlargest(10, "count").kmer)


def test_a_signature_names_its_factors(marked, tmp_path):
    done = ensig(
        "signature",
        *marked,
        "--motifs",
        write_motifs(tmp_path / "m", "meme"),
        "--runs",
        5,
        "--out",
        tmp_path,
    )
    factors = table(tmp_path / "factors.tsv")
    assert {frozenset(names.split(",")) for names in factors.factors} == {
        frozenset({"AP1", "AP1b"}),
        frozenset({"ETS"}),
    }
    for row in factors.itertuples():
        assert any(strand in SITES[row.family] for strand in row.motif.split("/"))
    assert "its sites hold" in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        ">a\nACGTACGT\n",
        ">a\nA [1 2]\nC [1 2]\nG [1]\nT [1 2]\n",
        "MEME version 4\nMOTIF a\nletter-probability matrix: w= 2\n1 0 0 0\n",
    ],
)
def test_bad_motif_files_are_refused(text, marked, tmp_path):
    (tmp_path / "bad").write_text(text)
    assert "bad, line" in refusal(
        "enrich", *marked, "--motifs", tmp_path / "bad", "--out", tmp_path / "out"
    )


@pytest.mark.parametrize("motifs", ["jaspar2026_vertebrates.jaspar", "jaspar2014_vertebrates.meme"])
def test_known_factors_lead_on_real_peaks(motifs, data, tmp_path):
    for stem, leaders in (
        ("fastsk/CTCF.train", ("CTCF",)),
        ("nfe2/train", ("TFE", "USF", "MITF", "BHLHE", "ARNT", "MLX")),
    ):
        ensig(
            "enrich",
            data / f"{stem}.pos.fa",
            "--controls",
            data / f"{stem}.neg.fa",
            "--motifs",
            data / "motifs" / motifs,
            "--out",
            tmp_path,
            "--overwrite",
        )
        assert table(tmp_path / "enrichment.tsv").ALT_ID[0].upper().startswith(leaders)
