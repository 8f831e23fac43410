"""What gets installed, and the manual's examples, from outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from .program import ROOT, code_blocks, printed, serving, shell, write_fasta


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_python_package_runs_its_manual(source, planted, cell_types, tmp_path):
    if source == "wheel":
        (package,) = (ROOT / "build/dist").glob("ensig-*.whl")
    else:
        for part in ("clients/python", "proto"):
            shutil.copytree(ROOT / part, tmp_path / "clone" / part, symlinks=True)
        shell(
            "git init -q && git add . && git -c user.name=test -c user.email= commit -qm all",
            tmp_path / "clone",
        )
        package = f"git+file://{tmp_path}/clone#subdirectory=clients/python"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", package],
        check=True,
    )
    assert (tmp_path / "site/ensig/py.typed").exists()
    for name, target in {
        "enhancers.fa": planted[0],
        "controls.fa": planted[2],
        "cell_types": cell_types,
    }.items():
        (tmp_path / name).symlink_to(target)
    (tmp_path / "manual.py").write_text(code_blocks("docs/python.md", "python")[0])
    said = shell(f"{sys.executable} manual.py", tmp_path, PYTHONPATH=str(tmp_path / "site"))
    assert "GGAA/TTCC" in said and (tmp_path / "result/report.html").exists()


def test_cmake_installs_a_program_a_man_page_and_a_library(model, tmp_path):
    bases = "GGAATGACGGAATGACCC"
    script = f"""cmake --install {ROOT}/build --prefix prefix >&2
        cmake -S {ROOT}/examples/score -B score -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix >&2
        cmake --build score >&2
        score/score {model} {bases}"""
    expected = printed("predict", model, write_fasta(tmp_path / "in.fa", [bases])).score[0]
    assert float(shell(script, tmp_path)) == pytest.approx(expected, 1e-5)
    page = shell("groff -ww -man -Tascii -P-cbou prefix/share/man/man1/ensig.1 2>&1", tmp_path)
    assert (
        "ensig studies fetch" in page
        and "--versus controls|others" in page
        and "warning" not in page
    )


def test_an_include_that_points_up_fails_the_build(tmp_path):
    (tmp_path / "src/genome").mkdir(parents=True)
    check = ["cmake", "-DFILES=src/genome/a.cc", "-P", ROOT / "cmake/check_layers.cmake"]
    for header, status in {
        "ensig/text/a.h": 0,
        "ensig/study/a.h": 1,
        "actors/a.h": 1,
        "grpcpp/a.h": 1,
        "thread": 1,
    }.items():
        (tmp_path / "src/genome/a.cc").write_text(f'#include "{header}"\n')
        assert subprocess.run(check, cwd=tmp_path, capture_output=True).returncode == status


def test_the_api_pages_grpcurl_examples(planted, tmp_path):
    found = subprocess.run([ROOT / "scripts/tool", "grpcurl"], capture_output=True, text=True)
    if found.returncode != 0:
        report = pytest.fail if os.environ.get("ENSIG_REQUIRE_TEST_DATA") else pytest.skip
        report("neither grpcurl nor micromamba is installed")
    (tmp_path / "enhancers.fa").symlink_to(planted[0])
    path = f"{os.path.dirname(found.stdout)}:{os.environ['PATH']}"
    with serving() as address:
        script = "".join(
            block for block in code_blocks("docs/api.md") if "ensig serve" not in block
        )
        said = shell(script.replace("127.0.0.1:7464", address), tmp_path, PATH=path)
        assert printed("studies", "list", "--server", address).empty
    assert "GGAA/TTCC" in said and '"probability"' in said and "ensig.v1.ModelsService" in said
