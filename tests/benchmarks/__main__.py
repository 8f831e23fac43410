"""Runs the benchmark suites that are named, or all of them."""

import importlib
import os
import sys

SUITES = [
    "sweep",
    "atlas",
    "encoding",
    "gapped",
    "scaling",
    "accuracy",
    "learners",
    "regions",
    "service",
    "load",
    "commands",
]

# The peers get one thread, as ensig does; their libraries read this when they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
bench = importlib.import_module("tests.benchmarks.bench")

if not bench.GENOME.exists() or not set(sys.argv[1:]) <= set(SUITES):
    sys.exit(f"usage: ENSIG_TEST_DATA=FOLDER scripts/bench [{'|'.join(SUITES)}]...")
bench.WORK.mkdir(exist_ok=True)
print("| Work | ensig | Peer | Peer's time | Ratio | Target |\n|---|---|---|---|---|---|")
for suite in sys.argv[1:] or SUITES:
    importlib.import_module(f"tests.benchmarks.{suite}").main()
