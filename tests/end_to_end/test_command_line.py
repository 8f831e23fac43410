"""Help, progress, interrupts and the output folder."""

import os
import pty
import re
import signal
import subprocess

import pytest

from .program import command, contents, ensig, printed, refusal, serving, shell

ENDLESS = ["--protocol", "published", "--runs", 10000]


def test_every_command_has_help_with_an_example():
    names = re.findall(
        r"^  ([a-z]+) ", ensig("--help").stdout.split("Subcommands:")[1], re.MULTILINE
    )
    assert {"signature", "predict", "encode", "controls", "simulate", "serve"} <= set(names)
    for name in names:
        words = [name, "list"] if name == "studies" else [name]
        assert f"Example:\n  ensig {' '.join(words)} " in ensig(*words, "--help").stdout


@pytest.mark.parametrize("remote", [False, True])
def test_ctrl_c_stops_the_study_and_leaves_no_results(remote, planted, server, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    where = ["--server", server] if remote else []
    process = subprocess.Popen(
        command("signature", *planted, *ENDLESS, *where, "--out", tmp_path / "out"),
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(scratch)},
    )
    assert any("AUROC" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 1
    assert "interrupted" in process.stderr.read()
    assert [path.name for path in tmp_path.glob("*/*")] == ([] if remote else [".ensig-resume"])
    if remote:
        assert printed("studies", "list", "--server", server).state.iloc[-1] == "cancelled"


def test_a_terminal_gets_a_bar(planted, tmp_path):
    reader, writer = pty.openpty()
    subprocess.run(
        command("signature", *planted, "--runs", 3, "--out", tmp_path), stderr=writer, check=True
    )
    assert re.search(r"\r\[#* *\] +\d+%, \w+ left; .*AUROC 0\.9", os.read(reader, 1 << 16).decode())


def test_another_studys_results_are_kept(planted, tmp_path):
    study = ["signature", planted[0], "--runs", 2, "--out", tmp_path]
    ensig(*study, "--synthetic", "shuffle")
    first = contents(tmp_path)
    ensig(*study, "--synthetic", "shuffle")
    assert "--overwrite" in refusal(*study, *planted[1:])
    assert "replace the input" in refusal(
        "controls",
        tmp_path / "controls.fa",
        "--synthetic",
        "mutate",
        "--out",
        tmp_path,
        "--overwrite",
    )
    assert contents(tmp_path) == first
    ensig(*study, *planted[1:], "--overwrite")
    assert set(contents(tmp_path)) == set(first) - {"controls.fa"}


def test_a_users_own_file_is_kept(planted, tmp_path):
    (tmp_path / "metrics.tsv").write_text("mine")
    assert "already exists" in refusal("signature", *planted, "--out", tmp_path)
    assert contents(tmp_path) == {"metrics.tsv": b"mine"}


def test_dry_run_and_standard_input(planted, tmp_path):
    done = ensig(
        "signature",
        "-",
        *planted[1:],
        "--dry-run",
        "--out",
        tmp_path / "out",
        stdin=planted[0].read_bytes(),
    )
    assert "1,200 records, 9,150 model fits" in done.stdout
    assert not (tmp_path / "out").exists()


def test_a_server_keeps_finished_studies_across_a_restart(planted, tmp_path):
    state = ["--state", tmp_path / "state"]
    with serving(*state) as address:
        ensig(
            "signature",
            f"mine={planted[0]}",
            *planted[1:],
            "--runs",
            2,
            "--server",
            address,
            "--out",
            tmp_path / "a",
        )
        assert "in use" in ensig("serve", "--listen", "127.0.0.1:0", *state, status=1).stderr
        assert "cannot listen" in ensig("serve", "--listen", address, status=1).stderr
    with serving(*state) as address:
        (study,) = printed("studies", "list", "--server", address).itertuples()
        assert (study.input, study.state) == ("mine", "finished")
        assert "A signature of" in ensig("studies", "watch", study.id, "--server", address).stdout
        ensig("studies", "fetch", study.id, "--server", address, "--out", tmp_path / "b")
        assert contents(tmp_path / "a") == contents(tmp_path / "b")
        ensig("studies", "delete", study.id, "--server", address)
        assert not list((tmp_path / "state/drafts").iterdir())


def test_completion_offers_commands_flags_and_choices(tmp_path):
    def offers(line):
        words = " ".join(f"'{word}'" for word in line.split(" "))
        call = f"COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}; COMPREPLY=(); _ensig"
        return shell(
            f'source <(ensig --completion); {call}; echo "${{COMPREPLY[@]}}"', tmp_path
        ).split()

    assert offers("ensig at") == ["atlas"]
    assert offers("ensig studies f") == ["fetch"]
    assert offers("ensig atlas sets --ver") == ["--versus"]
    assert offers("ensig atlas sets --versus ") == ["controls", "others"]
    assert offers("ensig atlas ") == []
