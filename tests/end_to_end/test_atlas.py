"""Signatures for many cell types."""

import shutil

import numpy as np
import pandas as pd
import pytest

from .program import (
    PLANTED,
    contents,
    ensig,
    notes,
    printed,
    refusal,
    reverse_complement,
    sequences,
    summary,
    table,
    write_fasta,
    write_rows,
)


def signatures(folder):
    return table(folder / "signature.tsv").groupby("contrast").motif.agg(set).to_dict()


def sizes(folder):
    return {c["name"]: (c["positives"], c["controls"]) for c in summary(folder)["contrasts"]}


def matrix(path):
    return table(path).set_index("contrast")


@pytest.fixture(scope="module")
def simulated(cell_types, genome, tmp_path_factory):
    out = tmp_path_factory.mktemp("atlas")
    done = ensig(
        "atlas", cell_types, "--genome", genome.path, "--runs", 10, "--keep", 0.99, "--out", out
    )
    assert "3 of 4 cell types have a signature" in done.stdout
    return out


def test_each_cell_type_gets_its_planted_motifs(simulated, cell_types):
    found = signatures(simulated)
    for name, motifs in PLANTED.items():
        assert all(any(motif in feature for feature in found[name]) for motif in motifs)
        scores = printed("predict", simulated / f"{name}.model.ensig", cell_types / f"{name}.fa")
        assert (scores.probability > 0.5).mean() > 0.75
    assert "noise" not in found and not (simulated / "noise.model.ensig").exists()


def test_frequencies_and_similarities_follow_from_the_signatures(simulated):
    found = {"noise": set()} | signatures(simulated)
    pooled = found.pop("pooled")
    chosen = table(simulated / "atlas.tsv").set_index("motif")
    assert {name: set(chosen.index[chosen[name] == 1]) for name in chosen} == found
    frequency = table(simulated / "frequency.tsv").set_index("motif")
    assert list(frequency.frequency) == list(chosen.mean(axis=1))
    assert set(frequency.pooled_rank.dropna().index) == pooled
    jaccard = matrix(simulated / "jaccard_signatures.tsv")
    for a in PLANTED:
        for b in found:
            expected = len(found[a] & found[b]) / len(found[a] | found[b])
            assert jaccard[a][b] == pytest.approx(expected, abs=1e-5)


def test_results_do_not_depend_on_threads_or_the_server(cell_types, server, tmp_path):
    study = ["atlas", cell_types, "--protocol", "published", "--runs", 4]
    ensig(*study, "--threads", 1, "--out", tmp_path / "a")
    ensig(*study, "--server", server, "--out", tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize("seed", range(3))
def test_exclusive_peaks_overlap_nothing_in_another_set(seed, genome, tmp_path):
    rng = np.random.default_rng(seed)
    # On a coarse grid many peaks touch, nest or overlap, and few are equal.
    peaks = {
        name: [
            (f"chr{rng.integers(1, 3)}", start, start + 50 * rng.integers(1, 9))
            for start in 50 * rng.choice(1500, count, replace=False)
        ]
        for name, count in (("a", 120), ("b", 80), ("c", 100), ("tiny", 4))
    }
    files = [write_rows(tmp_path / f"{name}.bed", rows) for name, rows in peaks.items()]
    out = tmp_path / "out"
    ensig("atlas", *files, "--genome", genome.path, "--versus", "others", "--runs", 2, "--out", out)

    def meets(peak, name):
        return any(c == peak[0] and s < peak[2] and peak[1] < e for c, s, e in peaks[name])

    exclusive = {
        name: sum(not any(meets(peak, other) for other in peaks.keys() - {name}) for peak in rows)
        for name, rows in peaks.items()
    }
    assert exclusive["a"] < 100
    total = sum(exclusive.values())
    assert sizes(out) == {name: (exclusive[name], total - exclusive[name]) for name in "abc"}
    assert list(table(out / "skipped.tsv").contrast) == ["tiny"]
    shared = (sum(meets(p, "b") for p in peaks["a"]) + sum(meets(p, "a") for p in peaks["b"])) / 2
    assert matrix(out / "jaccard_inputs.tsv").a.b == pytest.approx(shared / (200 - shared), 1e-5)


def test_a_shared_sequence_is_encoded_once_and_is_not_exclusive(cell_types, tmp_path):
    bases = sequences(cell_types / "blood.fa")
    first = write_fasta(tmp_path / "a.fa", bases[:120])
    second = write_fasta(tmp_path / "b.fa", [reverse_complement(bases[0]), *bases[90:]])
    study = ["atlas", first, second, "--runs", 2, "--overwrite", "--out", tmp_path / "out"]
    ensig(*study, "--synthetic", "shuffle")
    assert summary(tmp_path / "out")["cost"]["records"] == 2 * 201
    assert sizes(tmp_path / "out") == {"a": (120, 120), "b": (111, 111), "pooled": (201, 201)}
    ensig(*study, "--versus", "others")
    assert sizes(tmp_path / "out") == {"a": (89, 80), "b": (80, 89)}


def test_every_form_of_an_activity_table_gives_the_same_atlas(genome, tmp_path):
    rng = np.random.default_rng(1)
    starts = np.arange(0, 150_000, 1000)
    places = pd.DataFrame({"chrom": "chr1", "start": starts, "end": starts + 200})
    level = pd.DataFrame(rng.random((150, 3)) * 2, columns=["H1", "K562", "肝"]).round(2)
    active = level >= 1
    (folder := tmp_path / "sets").mkdir()
    for name in level:
        places[active[name]].to_csv(folder / f"{name}.bed", sep="\t", header=False, index=False)
    (folder / "README.txt").write_text("Three cell types")
    labelled = pd.concat(places[active[name]].assign(cell=name) for name in level)
    forms = {
        "binary": (places.join(active.astype(int)).to_csv(sep="\t", index=False), []),
        "r": (places.assign(gene="x", strand="+").join(active).to_csv(quoting=2), []),
        "excel": (
            "\ufeff" + places.join(level).to_csv(sep=";", decimal=",", index=False),
            ["--positive", ">=1"],
        ),
        "long": (labelled.to_csv(index=False), ["--label-column", "cell"]),
    }
    options = ["--genome", genome.path, "--runs", 2, "--max-size", 5, "--out"]
    ensig("atlas", folder, *options, tmp_path / "expected")
    for form, (text, flags) in forms.items():
        (path := tmp_path / f"{form}.txt").write_bytes(text.replace("\n", "\r\n").encode())
        ensig("atlas", path, *flags, *options, tmp_path / form)
        assert (
            contents(tmp_path / form)["metrics.tsv"]
            == contents(tmp_path / "expected")["metrics.tsv"]
        )
    assert notes(tmp_path / "r")["text_column"] == 1
    assert "--positive" in refusal("atlas", tmp_path / "excel.txt", *options, tmp_path / "no")
    assert "two cell types" in refusal("atlas", folder / "H1.bed", *options, tmp_path / "no")


def test_a_model_never_replaces_a_users_file(cell_types, tmp_path):
    (tmp_path / "liver.model.ensig").write_text("mine")
    assert "already exists" in refusal("atlas", cell_types, "--versus", "others", "--out", tmp_path)
    assert contents(tmp_path) == {"liver.model.ensig": b"mine"}


def test_names_that_clash_are_refused(cell_types, tmp_path):
    twin = shutil.copy(cell_types / "blood.fa", tmp_path)
    assert "NAME=FILE" in refusal("atlas", cell_types, twin, "--versus", "others", "--dry-run")


@pytest.mark.parametrize("versus", ["controls", "others"])
def test_fantom5_cell_lines(versus, data, hg19, tmp_path):
    options = ["--genome", hg19, "--versus", versus, "--out"]
    ensig("atlas", data / "fantom5/cell_lines", *options, tmp_path / "files")
    ensig("atlas", data / "fantom5/activity.tsv", *options, tmp_path / "table")
    assert contents(tmp_path / "files")["atlas.tsv"] == contents(tmp_path / "table")["atlas.tsv"]
    contrasts = summary(tmp_path / "files")["contrasts"]
    assert len(contrasts) == (14 if versus == "controls" else 13)
    for contrast in contrasts:
        found = contrast["performances"][0]["low"]["auroc"] > 0.5
        assert ("no signature" in contrast["finding"][1]) != found
    assert 0 < len(signatures(tmp_path / "files")) < len(contrasts)
