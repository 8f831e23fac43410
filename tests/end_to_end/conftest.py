import importlib
import os
import shutil
import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pytest

from .program import PLANTED, PROGRAM, ROOT, ensig, random_dna, serving, write_fasta

# Debian's serial OpenBLAS gives wrong sums when scikit-learn calls it from several threads.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["PATH"] = f"{PROGRAM.parent}:{os.environ['PATH']}"


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ENSIG_TEST_DATA", "")
    if not folder or not Path(folder).is_dir():
        report = pytest.fail if os.environ.get("ENSIG_REQUIRE_TEST_DATA") else pytest.skip
        report("ENSIG_TEST_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def hg19(data):
    return data / "genome/hg19_chr20_chrX.fa.gz"


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """The arguments for simulated enhancers, marked by GGAA and TGAC, and their controls."""
    folder = tmp_path_factory.mktemp("planted")
    ensig("simulate", "--records", 600, "--length", 200, "--out", folder)
    return [folder / "enhancers.fa", "--controls", folder / "controls.fa"]


@pytest.fixture(scope="session")
def model(planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    ensig("signature", *planted, "--runs", 5, "--keep", 1, "--out", folder)
    return folder / "model.ensig"


@pytest.fixture(scope="session")
def genome(tmp_path_factory):
    """Random chromosomes chr1 to chr4 of 200 kb, and a short chrM."""
    rng = np.random.default_rng(1)
    bases = {f"chr{i}": random_dna(200_000, rng) for i in range(1, 5)}
    bases["chrM"] = random_dna(1000, rng)
    path = write_fasta(tmp_path_factory.mktemp("genome") / "genome.fa", bases.items())
    return types.SimpleNamespace(path=path, bases=bases)


@pytest.fixture(scope="session")
def cell_types(tmp_path_factory):
    """A folder of FASTA files: three sets with the motifs of PLANTED, and one without any."""
    root = tmp_path_factory.mktemp("cell_types")
    (folder := root / "sets").mkdir()
    for seed, (name, motifs) in enumerate(PLANTED.items()):
        planting = [word for motif in motifs for word in ("--motif", motif)] + ["--gc", 0.5]
        ensig("simulate", *planting, "--records", 200, "--seed", seed, "--out", root / name)
        shutil.copy(root / name / "enhancers.fa", folder / f"{name}.fa")
    shutil.copy(root / name / "controls.fa", folder / "noise.fa")
    return folder


@pytest.fixture(scope="session")
def server():
    with serving("--threads", 2) as address:
        yield address


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """The Python package's messages and stubs, and those of gRPC's own services."""
    folder = tmp_path_factory.mktemp("stubs")
    protos = sorted((ROOT / "proto/ensig/v1").glob("*.proto"))
    standard = [
        Path("/usr/share/grpc-proto/grpc/health/v1/health.proto"),
        Path("/usr/share/grpc-proto/grpc/reflection/v1alpha/reflection.proto"),
    ]
    includes = [f"-I{proto.parent}" for proto in standard]
    plugin = f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}"
    outputs = [f"--python_out={folder}", f"--grpc_out={folder}"]
    subprocess.run(["protoc", *includes, plugin, *outputs, *standard], check=True)
    sys.path.insert(0, str(folder))
    names = {}
    for stem in [f"ensig.v1.{proto.stem}" for proto in protos] + [proto.stem for proto in standard]:
        for suffix in ("_pb2", "_pb2_grpc"):
            names.update(vars(importlib.import_module(stem + suffix)))
    return types.SimpleNamespace(**names)
