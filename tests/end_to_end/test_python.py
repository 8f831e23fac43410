"""The Python client against the command."""

import subprocess
import sys

import pandas as pd
import pytest

from ensig import Client, Error

from .program import contents, ensig, printed, read_fasta, table, until, write_fasta, write_rows


@pytest.fixture(scope="module", params=["local", "remote"])
def client(request, server):
    with Client.local() if request.param == "local" else Client(server) as client:
        yield client


def assert_same(ours, theirs):
    plain = ours.astype({name: object for name in ours.select_dtypes("category")})
    pd.testing.assert_frame_equal(plain, theirs, check_dtype=False, rtol=1e-4, atol=1e-6)


def test_a_study_gives_the_commands_files(client, cell_types, tmp_path):
    study = client.submit("atlas", cell_types, versus="others", runs=3, ranker=["gini"], width=200)
    assert sum(event.HasField("run") for event in study.events()) == 12
    (results := study.wait()).save(tmp_path / "python")
    ensig(
        "atlas",
        cell_types,
        "--versus",
        "others",
        "--runs",
        3,
        "--ranker",
        "gini",
        "--width",
        200,
        "--out",
        tmp_path / "shell",
    )
    assert contents(tmp_path / "python") == contents(tmp_path / "shell")
    assert_same(results["metrics"], table(tmp_path / "shell/metrics.tsv"))
    assert "cell types" in results.finding
    assert client.predict(results.model("brain"), {"x": "CATG" * 20}).probability[0] > 0.9
    with pytest.raises(FileExistsError):
        results.save(tmp_path / "shell")


def test_options_are_named_like_flags(client, planted, genome):
    positives = pd.DataFrame(read_fasta(planted[0]), columns=["id", "sequence"])
    options = {"learner": "gapped", "l": 6, "k": 4, "cost": 2, "protocol": "published", "runs": 0}
    spec = client.train(
        {"mine": positives}, genome=genome.path, matched=True, split_by="group", **options
    ).summary["study"]
    assert (
        spec["inputs"][0]["name"] == "mine"
        and spec["controls"]["source"] == "CONTROL_SOURCE_GENOME"
    )
    assert (spec["gapped"]["kernel"]["l"], spec["gapped"]["settings"]["cost"]) == (6, 2)
    with pytest.raises(TypeError, match="no option 'rnus'"):
        client.train(positives, rnus=1)
    with pytest.raises(Error, match="line 2"):
        client.train(b">protein\nMEEPQ\n", controls=planted[2])


def test_tables_equal_the_commands(client, model, planted, genome, tmp_path):
    records = write_fasta(tmp_path / "in.fa", [*read_fasta(planted[0])[:30], ("short", "AC")])
    expected = printed("predict", model, records)
    assert_same(client.predict(model, records), expected)
    assert_same(client.predict(model, dict(read_fasta(records))), expected)
    assert len(client.predict(model, ["ACGT" * 100] * 20_000)) == 20_000
    assert_same(client.explain(model, records), printed("explain", model, records))
    assert_same(
        client.encode(records, features="kmers:2").reset_index(),
        printed("encode", records, "--features", "kmers:2"),
    )
    assert_same(client.weights(model), printed("weights", model).rename(columns={"#kmer": "kmer"}))

    rows = [("chr1", at + 1, genome.bases["chr1"][at], "ACGT"[at % 4]) for at in range(500, 540)]
    variants = write_rows(tmp_path / "v.tsv", [("chrom", "pos", "ref", "alt"), *rows])
    assert_same(
        client.variants(model, variants, genome.path),
        printed("variants", model, variants, "--genome", genome.path),
    )
    scan = ensig(
        "scan",
        model,
        "--genome",
        genome.path,
        "--whole-windows",
        "--candidates",
        tmp_path / "c.bed",
    )
    (tmp_path / "scan.tsv").write_text("chrom\tstart\tend\tscore\n" + scan.stdout)
    assert_same(client.scan(model, genome.path), table(tmp_path / "scan.tsv"))
    assert len(client.scan(model, genome.path, candidates=True)) == len(
        (tmp_path / "c.bed").read_text().splitlines()
    )


def test_a_private_server_admits_nobody_else_and_ends_with_its_owner(tmp_path):
    script = "import ensig; c = ensig.Client.local(); print(c._server.address, flush=True); input()"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", ":".join(sys.path))
        patch.setenv("TMPDIR", str(tmp_path))
        owner = subprocess.Popen(
            [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
    with (
        Client(owner.stdout.readline().strip()) as stranger,
        pytest.raises(Error, match="UNAUTHENTICATED"),
    ):
        list(stranger.studies())
    assert list(tmp_path.iterdir())
    owner.kill()
    owner.communicate()
    until(lambda: not list(tmp_path.iterdir()))
    with pytest.raises(Error, match="--threads"):
        Client.local(threads=0)
