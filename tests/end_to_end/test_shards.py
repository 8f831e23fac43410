"""Studies in shards, and commands as steps of a workflow."""

import shutil
import subprocess

import pytest

from .program import command, contents, ensig, refusal, shell, write_rows


def shards_of(study, count, folder, *options):
    for index in range(1, count + 1):
        ensig(*study, "--shard", f"{index}/{count}", *options, "--out", folder / str(index))
    return [folder / str(index) for index in range(1, count + 1)]


@pytest.mark.parametrize("count", [1, 3, 7])
@pytest.mark.parametrize(
    "kind", ["signature", "atlas", "compare", "train", "consensus", "simulate"]
)
def test_merged_shards_equal_the_whole_study(kind, count, planted, cell_types, genome, tmp_path):
    starts = range(1000, 190_000, 6000)
    callers = [
        write_rows(
            tmp_path / f"{own}.bed", [(c, s, s + 400) for c in ("chr1", own) for s in starts]
        )
        for own in ("chr2", "chr3")
    ]
    study = [kind] + {
        "signature": [*planted, "--protocol", "published", "--runs", 5, "--save-splits"],
        "atlas": [
            cell_types,
            "--versus",
            "others",
            "--runs",
            4,
            "--ranker",
            "gini,mrmr",
            "--max-size",
            20,
        ],
        "compare": [
            cell_types,
            "--synthetic",
            "shuffle",
            "--features",
            "kmers:2",
            "--runs",
            2,
            "--grid",
        ],
        "train": [
            *planted,
            "--learner",
            "gapped",
            "-l",
            6,
            "-k",
            4,
            "-d",
            2,
            "--protocol",
            "published",
        ],
        "consensus": [
            *callers,
            "--genome",
            genome.path,
            "--shared",
            2,
            "--unique",
            1,
            "--trees",
            5,
        ],
        "simulate": ["--records", 10],
    }[kind]
    whole = ensig(*study, "--out", tmp_path / "whole")
    merged = ensig(
        "merge", *reversed(shards_of(study, count, tmp_path)), "--out", tmp_path / "merged"
    )
    assert contents(tmp_path / "merged") == contents(tmp_path / "whole")
    assert sorted(merged.stdout.splitlines()) == sorted(whole.stdout.splitlines())
    assert "AUROC" not in merged.stderr


def test_merge_refuses_what_does_not_belong_together(planted, server, tmp_path):
    positives = shutil.copy(planted[0], tmp_path)
    study = ["signature", positives, *planted[1:], "--runs", 3]
    shards = shards_of(study, 3, tmp_path / "a", "--server", server)
    out = ["--out", tmp_path / "out"]
    assert "missing: 2" in refusal("merge", *shards[::2], *out)
    assert "both shard 1" in refusal("merge", shards[0], *shards, *out)
    assert "finished?" in refusal("merge", *shards[:2], tmp_path / "absent", *out)
    other = shards_of([*study, "--seed", 2], 3, tmp_path / "b")
    assert "another study" in refusal("merge", *shards[:2], other[2], *out)
    assert "2 of 2" in refusal("merge", *shards, shards_of(study, 2, tmp_path / "c")[1], *out)
    assert "--overwrite" in refusal(*study, "--shard", "2/3", "--out", shards[0])
    assert "from 1 to 3" in refusal(*study, "--shard", "0/3", *out)
    assert not out[1].exists()
    ensig("merge", *shards, "--server", server, *out)

    whole = (shards[2] / "shard.pb").read_bytes()
    for damaged in (whole[:-1], whole[:5000] + b"\xff" + whole[5001:]):
        (shards[2] / "shard.pb").write_bytes(damaged)
        assert "damaged" in refusal("merge", *shards, *out)
    with open(positives, "a") as file:
        file.write(">new\nACGTACGT\n")
    assert "has changed" in refusal("merge", *other, *out)


def test_merge_finds_the_inputs_from_another_folder_or_after_a_move(planted, tmp_path):
    (work := tmp_path / "work").mkdir()
    shutil.copy(planted[0], work / "in.fa")
    shell(
        "for i in 1 2; do ensig signature in.fa --synthetic shuffle --shard $i/2 --out s$i; done",
        work,
    )
    shell(
        "ensig merge work/s? --out a && mv work moved && cd moved && ensig merge s? --out ../b",
        tmp_path,
    )
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_study_writes_only_under_its_folder(planted, tmp_path):
    line = command("signature", "-", *planted[1:], "--runs", 2, "--out", "out")
    nowhere = {"HOME": "/absent", "TMPDIR": "/absent"}
    subprocess.run(line, input=planted[0].read_bytes(), cwd=tmp_path, env=nowhere, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
