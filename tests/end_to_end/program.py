"""Runs the built program, and reads and writes its files."""

import contextlib
import io
import json
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("ENSIG_PROGRAM", ROOT / "build/bin/ensig"))
PLANTED = {"blood": ["GGAA", "TGAC"], "brain": ["GGAA", "CATG"], "liver": ["ACGT", "CCGC"]}


def command(*arguments):
    return [str(PROGRAM), *map(str, arguments)]


def shell(script, folder, **variables):
    """Runs commands as a user types them."""
    environment = os.environ | variables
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


class Server:
    """A server on a free loopback port, which it keeps when it is started again."""

    def __init__(self, *arguments, prefix=()):
        self.arguments, self.prefix, self.address = arguments, prefix, "127.0.0.1:0"
        self.start()

    def start(self):
        line = [*self.prefix, *command("serve", "--listen", self.address, *self.arguments)]
        self.process = subprocess.Popen(line, stderr=subprocess.PIPE, text=True)
        greeting = self.process.stderr.readline()
        assert "listening" in greeting, greeting
        self.address = greeting.split()[-1]
        if "--http" in self.arguments:
            self.pages = self.process.stderr.readline().split()[-1].removesuffix("/metrics")

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        """Returns the log."""
        self.process.terminate()
        log = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, log
        return log

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.process.poll() is None:
            self.stop()


@contextlib.contextmanager
def serving(*arguments):
    with Server("--grace", 0, *arguments) as server:
        yield server.address


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
