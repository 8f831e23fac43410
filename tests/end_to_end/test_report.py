"""report.html in headless Chromium, the MultiQC file, and the cookbook."""

import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import Select, WebDriverWait

from .program import code_blocks, contents, ensig, shell, summary, table, write_rows

NAMES = ["<script>alert(1)</script>", "=1+1", "../x", "{{summary}}'\"$(id)"]


class Page:
    def __init__(self, driver, folder):
        self.driver = driver
        driver.get((folder / "report.html").as_uri())
        self.settle()

    def settle(self):
        self.driver.execute_async_script("drawing.then(arguments[0])")
        assert self.driver.get_log("browser") == []
        assert not self.all(".plot:empty")

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.driver.execute_script(script, selector)

    def titles(self):
        return {title.strip(". ") for title in self.texts("figcaption b")}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage window-size=1250,900"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield lambda folder: Page(driver, folder)


@pytest.fixture(scope="module")
def studies(planted, cell_types, genome, tmp_path_factory):
    """For each kind of study, its arguments and some of its plots."""
    folder = tmp_path_factory.mktemp("inputs")
    (motifs := folder / "known motifs.jaspar").write_text(
        ">M1 ETS\nA [0 0 20 20]\nC [0 0 0 0]\nG [20 20 0 0]\nT [0 0 0 0]\n"
    )
    starts = range(1000, 190_000, 3000)
    callers = [
        write_rows(folder / f"{own}.bed", [(c, s, s + 400) for c in ("chr1", own) for s in starts])
        for own in ("chr2", "chr3")
    ]
    curves = {"ROC curve", "Precision and recall", "GC content"}
    signature = curves | {"Performance by size", "Enrichment", "Stability"}
    atlas = {"Size against PPV", "Motifs by cell type", "Similarity of inputs"}
    on_genome = ["--genome", genome.path]
    return {
        "signature": (
            [*planted, "--runs", 3, "--ranker", "gini,fisher", "--motifs", motifs],
            signature | {"Rankers", "ETS"},
        ),
        "atlas": ([cell_types, "--protocol", "published", "--runs", 2], signature | atlas),
        "compare": (
            [cell_types, *on_genome, "--features", "kmers:2", "signature", "--runs", 2, "--grid"],
            {"Comparison", "Vargha and Delaney's A", "The grid of knn", "GM of bagged"},
        ),
        "train": ([*planted, "--learner", "forest", "--importance"], curves | {"Importance"}),
        "consensus": (
            [*callers, *on_genome, "--shared", 2, "--unique", 1, "--trees", 5],
            {"Accuracy", "Callers"},
        ),
        "enrich": ([*planted, "--motifs", motifs], {"ETS", "GC content"}),
        "controls": ([callers[0], *on_genome, "--width", 100, "--seed", 4], {"GC content"}),
        "simulate": (["--records", 50, "--motif", "GATA"], {"GC content"}),
    }


@pytest.mark.parametrize(
    "kind",
    ["signature", "atlas", "compare", "train", "consensus", "enrich", "controls", "simulate"],
)
def test_every_study_has_a_report_whose_command_repeats_it(kind, studies, browser, tmp_path):
    arguments, plots = studies[kind]
    printed = ensig(kind, *arguments, "--out", tmp_path / "out").stdout
    page = browser(tmp_path / "out")
    assert plots <= page.titles()
    assert page.texts("#finding p")[0] in printed
    assert page.driver.execute_script("return performance.getEntriesByType('resource')") == []
    shell(page.texts("#command")[0], tmp_path)
    assert contents(tmp_path / "repeated") == contents(tmp_path / "out")


@pytest.mark.parametrize("protocol", ["rigorous", "published"])
def test_the_plotted_curves_enclose_the_reported_areas(protocol, planted, tmp_path):
    ensig("signature", *planted, "--protocol", protocol, "--runs", 8, "--out", tmp_path)
    (contrast,) = summary(tmp_path)["contrasts"]
    fpr, tpr, precisions = contrast["tradeoff"].values()
    mean = contrast["performances"][0]["mean"]
    assert np.trapz([0, *tpr], [0, *fpr]) == pytest.approx(mean["auroc"], abs=0.005)
    assert np.dot(np.diff([0, *tpr]), precisions) == pytest.approx(mean["auprc"], abs=0.02)


def test_names_stay_text_and_the_page_responds(cell_types, browser, downloads, tmp_path):
    inputs = [
        f"{name}={path}" for name, path in zip(NAMES, sorted(cell_types.iterdir()), strict=True)
    ]
    out = tmp_path / "deep/out"
    ensig("atlas", *inputs, "--protocol", "published", "--runs", 2, "--out", out)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {out}
    assert all(re.fullmatch(r"\w[\w.+-]*", name) for name in contents(out))
    assert "'=1+1" in set(table(out / "metrics.tsv").contrast) & set(table(out / "atlas.tsv"))

    page = browser(out)
    assert len(page.all("script")) == 4
    assert set(NAMES) <= set(page.texts("td")) & set(page.texts("svg text"))
    Select(page.all("select")[1]).select_by_index(0)
    page.settle()
    assert page.texts(".finding p")[0].startswith(NAMES[0])
    shell(page.texts("#command")[0], tmp_path)
    assert contents(tmp_path / "repeated") == contents(out)

    heading = page.all("table")[0].find_elements("css selector", "th")[4]
    for order in (sorted, lambda values: sorted(values, reverse=True)):
        heading.click()
        aurocs = [float(text) for text in page.texts("td:nth-child(5)")[:5]]
        assert aurocs == order(aurocs)

    point = page.all("figure .mark-symbol.role-mark path")[0]
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", point)
    webdriver.ActionChains(page.driver).move_to_element(point).perform()
    assert "PPV" in page.all("#tooltip")[0].text
    page.all("figcaption button")[1].click()
    saved = downloads / "each-cell-type.svg"
    WebDriverWait(page.driver, 30).until(lambda _: saved.exists() and saved.stat().st_size)
    assert set(NAMES) <= set(ElementTree.parse(saved).getroot().itertext())

    multiqc = ["multiqc", "--module", "custom_content", "--data-format", "json", out]
    offline = ["--cl-config", "no_version_check: true"]
    subprocess.run([*multiqc, *offline], cwd=tmp_path, check=True, capture_output=True)
    rows = json.loads((out / "ensig_mqc.json").read_text())["data"]
    report = (tmp_path / "multiqc_report.html").read_text()
    assert len(rows) == 5 and all(f"{row['AUROC']:.3f}"[2:] in report for row in rows.values())
    assert all(name in html.unescape(report) for name in rows) and "alert(1)" not in report


def test_the_cookbook(data, hg19, browser, tmp_path):
    for name, target in {
        "hg19.fa.gz": hg19,
        "robust_enhancers.bed": data / "fantom5/robust.bed",
        "facets": data / "fantom5/cell_lines",
        "encode/gm12878.bed": data / "gm12878/chromhmm.bed",
        "jaspar.txt": data / "motifs/jaspar2026_vertebrates.jaspar",
        **{f"callers/{path.name}": path for path in (data / "gm12878").glob("*.*")},
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(target)
    fewer_runs = """ensig() {
      case $1 in signature | atlas | compare) set -- "$@" --runs 2 ;; esac
      command ensig "$@"
    }\n"""
    blocks = [block for block in code_blocks("docs/cookbook.md") if "curl" not in block]
    shell(fewer_runs + "".join(blocks), tmp_path)
    folders = re.findall(r"--out (\S+)", "".join(blocks))
    assert len(folders) >= 10
    for folder in folders:
        assert browser(tmp_path / folder).titles()
