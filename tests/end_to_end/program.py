"""Runs the built program, and reads and writes its files."""

import contextlib
import io
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ENSIG_PROGRAM", ROOT / "build/bin/ensig"))
PLANTED = {"blood": ["GGAA", "TGAC"], "brain": ["GGAA", "CATG"], "liver": ["ACGT", "CCGC"]}


def command(*arguments):
    return [str(PROGRAM), *map(str, arguments)]


def shell(script, folder, **variables):
    """Runs commands as a user types them, with the program on PATH."""
    environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"} | variables
    arguments = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def code_blocks(page, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def ensig(*arguments, status=0, stdin=b""):
    done = subprocess.run(command(*arguments), input=stdin, capture_output=True, timeout=600)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def refusal(*arguments):
    return ensig(*arguments, status=2).stderr


def table(path):
    return pd.read_csv(path, sep="\t")


def printed(*arguments):
    return table(io.StringIO(ensig(*arguments).stdout))


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def notes(folder):
    return {note["code"]: note["count"] for note in summary(folder)["notes"]}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def read_fasta(path):
    records = [record.split("\n") for record in Path(path).read_text().split(">")[1:]]
    return [(lines[0], "".join(lines[1:])) for lines in records]


def sequences(path):
    return [bases for _, bases in read_fasta(path)]


def write_fasta(path, records):
    """Takes (name, bases) pairs, or bare sequences."""
    named = [(f"r{i}", r) if isinstance(r, str) else r for i, r in enumerate(records)]
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in named))
    return path


def write_rows(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def random_dna(length, rng):
    return np.frombuffer(b"ACGT", np.uint8)[rng.integers(0, 4, length)].tobytes().decode()


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


@contextlib.contextmanager
def serving(*arguments):
    """Yields the address of a server on a free loopback port."""
    process = subprocess.Popen(
        command("serve", "--listen", "127.0.0.1:0", *arguments), stderr=subprocess.PIPE, text=True
    )
    try:
        yield process.stderr.readline().split()[-1]
    finally:
        process.terminate()
        assert process.wait(timeout=30) == 0
