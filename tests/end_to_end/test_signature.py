"""What the signature study finds, on planted, null and real data."""

import numpy as np
import pytest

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
    table,
    write_fasta,
    write_rows,
)


def test_planted_motifs_are_found_in_a_short_signature(planted, tmp_path):
    done = ensig("signature", *planted, "--out", tmp_path)
    signature = table(tmp_path / "signature.tsv")
    assert set(signature.motif) == {"GGAA/TTCC", "GTCA/TGAC"}
    assert (signature.stability == 1).all() and (signature.log2_enrichment > 1).all()
    assert "A signature of 2 motifs" in done.stdout and "GC content" in done.stdout
    assert list(table(tmp_path / "metrics.tsv").features) == ["kmers:1-4", "gc", "cpg", "length"]


@pytest.mark.parametrize("kind", ["copies", "shifted copies", "overlaps", "group column"])
def test_grouping_removes_the_leak_of_related_records(kind, genome, tmp_path):
    rng = np.random.default_rng(2)
    rows = []
    for group in range(150):
        label, start = rng.integers(2), 1000 * group
        bases = genome.bases["chr1"][start : start + 400]
        for member in range(6):
            rows.append(
                {
                    "copies": [label, reverse_complement(bases) if member % 2 else bases],
                    "shifted copies": [label, genome.bases["chr1"][start + 5 * member :][:400]],
                    "overlaps": [label, "chr1", start + 5 * member, start + 5 * member + 400],
                    "group column": [
                        label,
                        "N".join([bases[i : i + 25] for i in range(member, 375, 25)]),
                        f"g{group}",
                    ],
                }[kind]
            )
    header = {
        "copies": ["sequence"],
        "shifted copies": ["sequence"],
        "overlaps": ["chrom", "start", "end"],
        "group column": ["sequence", "group"],
    }[kind]
    path = write_rows(tmp_path / "in.tsv", [["label", *header], *rows])
    study = [
        "signature",
        path,
        "--genome",
        genome.path,
        "--label-column",
        "label",
        "--positive",
        1,
        "--runs",
        20,
    ]
    assert "no signature" in ensig(*study, "--out", tmp_path / "grouped").stdout
    assert table(tmp_path / "grouped/metrics.tsv").auroc[0] == pytest.approx(0.5, abs=0.1)
    assert table(tmp_path / "grouped/signature.tsv").empty
    ensig(*study, "--split-by", "record", "--out", tmp_path / "ungrouped")
    assert table(tmp_path / "ungrouped/metrics.tsv").auroc[0] > 0.85


@pytest.mark.parametrize("protocol", ["rigorous", "published"])
def test_results_are_the_same_bytes_at_any_thread_count_and_through_a_server(
    protocol, genome, server, tmp_path
):
    path = write_rows(
        tmp_path / "in.bed", [("chr1", 600 * i, 600 * i + 100 + i) for i in range(300)]
    )
    study = [
        "signature",
        path,
        "--genome",
        genome.path,
        "--protocol",
        protocol,
        "--runs",
        8,
        "--save-splits",
    ]
    folders = []
    for where in (["--threads", 1], ["--threads", 4], ["--server", server]):
        ensig(*study, *where, "--out", tmp_path / str(len(folders)))
        folders.append(contents(tmp_path / str(len(folders))))
    assert folders[0] == folders[1] == folders[2]
    ensig(*study, "--seed", 2, "--out", tmp_path / "other")
    assert contents(tmp_path / "other")["metrics.tsv"] != folders[0]["metrics.tsv"]


def test_synthetic_controls_stay_with_their_source(planted, tmp_path):
    ensig(
        "signature",
        planted[0],
        "--synthetic",
        "shuffle",
        "--runs",
        2,
        "--save-splits",
        "--out",
        tmp_path,
    )
    splits = table(tmp_path / "splits.tsv")
    assert list(splits.run2[:600]) == list(splits.run2[600:])
    assert set(table(tmp_path / "signature.tsv").motif[:2]) == {"GGAA/TTCC", "GTCA/TGAC"}


def test_split_by_chromosome(genome, tmp_path):
    rows = [(f"chr{1 + i % 4}", 900 * i, 900 * i + 200) for i in range(200)]
    study = [
        "--genome",
        genome.path,
        "--split-by",
        "chromosome",
        "--save-splits",
        "--runs",
        4,
        "--out",
        tmp_path / "out",
    ]
    ensig("signature", write_rows(tmp_path / "in.bed", rows), *study)
    splits = table(tmp_path / "out/splits.tsv")
    assert (splits.groupby(splits.id.str.split(":").str[0]).run3.nunique() == 1).all()
    two = write_rows(tmp_path / "two.bed", rows[::2])
    assert "at least 3 chromosomes" in refusal("signature", two, *study, "--overwrite")


def test_sequences_in_both_classes_are_left_out(planted, tmp_path):
    controls = sequences(planted[2]) + [reverse_complement(s) for s in sequences(planted[0])[:7]]
    ensig(
        "signature",
        planted[0],
        "--controls",
        write_fasta(tmp_path / "c.fa", controls),
        "--runs",
        2,
        "--save-splits",
        "--out",
        tmp_path,
    )
    assert notes(tmp_path) == {"in_both_classes": 14}
    assert len(table(tmp_path / "splits.tsv")) == 1193


def test_motif_files_and_models_as_features(planted, model, tmp_path):
    motifs = tmp_path / "motifs.txt"
    motifs.write_text("# sites\nTTCC\ntgastca\nCANNTG\nGGAA\n")
    ensig("signature", *planted, "--features", motifs, "--runs", 3, "--out", tmp_path / "a")
    first, *others = table(tmp_path / "a/ranking.tsv").motif
    assert (first, sorted(others)) == ("GGAA/TTCC", ["CANNTG", "TGASTCA"])
    assert "chosen on 1200 of these records" in refusal(
        "signature", *planted, "--features", model, "--out", tmp_path / "b"
    )
    ensig("simulate", "--seed", 9, "--out", tmp_path)
    ensig(
        "signature",
        tmp_path / "enhancers.fa",
        "--controls",
        tmp_path / "controls.fa",
        "--features",
        model,
        "--out",
        tmp_path / "b",
    )
    assert table(tmp_path / "b/metrics.tsv").auroc[0] > 0.9


def test_predict_keeps_every_row_in_order(model, server, tmp_path):
    rng = np.random.default_rng(3)
    records = [random_dna(80, rng) for _ in range(9000)] + ["", "ACNGTNA", random_dna(100_000, rng)]
    path = write_fasta(tmp_path / "in.fa", records)
    found = printed("predict", model, path)
    assert list(found.id) == [f"r{i}" for i in range(len(records))]
    assert list(found.status[-3:]) == ["no_usable_window", "no_usable_window", "ok"]
    assert found.score.isna().sum() == 2
    assert found.equals(printed("predict", model, path, "--server", server))
    assert found.equals(
        printed("predict", model, write_fasta(path, map(reverse_complement, records)))
    )


def test_published_protocol_on_fantom5(data, tmp_path):
    ensig("signature", data / "fantom5/robust.fa", "--protocol", "published", "--out", tmp_path)
    top = list(table(tmp_path / "ranking.tsv").motif[:10])
    assert top[0] == "CG" and {"CGA", "TCG", "CGT", "ACG"} <= set(top)
    assert 0.81 <= table(tmp_path / "metrics.tsv").auroc[0] <= 0.87


def test_default_protocol_on_fantom5(data, hg19, tmp_path):
    ensig("signature", data / "fantom5/robust.bed", "--genome", hg19, "--out", tmp_path)
    assert {"GGAA/TTCC", "GTCA/TGAC", "ACCT/AGGT"} <= set(table(tmp_path / "ranking.tsv").motif[:4])
    auroc = table(tmp_path / "curve.tsv").set_index("size").auroc
    assert list(auroc[[10, 60, 180]]) == pytest.approx([0.70, 0.78, 0.80], abs=0.02)
    positives = sorted(
        read_fasta(data / "fantom5/robust.fa"),
        key=lambda r: (r[0].split(":")[0], int(r[0].split(":")[1].split("-")[0])),
    )
    for (_, positive), control in zip(positives, sequences(tmp_path / "controls.fa"), strict=True):
        assert len(control) == len(positive) and "N" not in control
        assert abs(sum(control.count(b) - positive.count(b) for b in "CG")) <= 0.0201 * len(control)
    from_bed = printed(
        "predict", tmp_path / "model.ensig", data / "fantom5/robust.bed", "--genome", hg19
    )
    assert from_bed.equals(printed("predict", tmp_path / "model.ensig", data / "fantom5/robust.fa"))
