"""Multi-intersection beside bedtools, and motif enrichment beside Biopython's scan."""

import gzip
from importlib.util import find_spec

from . import bench


def intersection() -> None:
    files = []
    for path in sorted((bench.DATA / "gm12878/whole_genome").iterdir()):
        files.append(bench.WORK / path.stem)
        files[-1].write_bytes(gzip.decompress(path.read_bytes()))
    ours = bench.study("consensus", *files, "--runs", 0, out="fragments").seconds
    script = """
        for f; do LC_ALL=C sort --parallel=1 -k1,1 -k2,2n "$f" > "$f.sorted"; done
        bedtools multiinter -i "${@/%/.sorted}"
    """
    theirs = bench.run(
        "bash", "-c", script, "bash", *files, output=bench.WORK / "multiinter.tsv"
    ).seconds
    bench.compare(
        "Multi-intersection of six whole-genome files",
        ours,
        "`sort` and `bedtools multiinter`",
        theirs,
        5,
    )


def enrichment() -> None:
    from Bio import motifs
    from Bio.Seq import Seq

    files = [bench.DATA / f"fastsk/CTCF.train.{label}.fa" for label in ("pos", "neg")]
    jaspar = bench.DATA / "motifs/jaspar2026_vertebrates.jaspar"
    ours = bench.study(
        "enrich", files[0], "--controls", files[1], "--motifs", jaspar, out="enrich"
    ).seconds
    with jaspar.open() as file:
        matrices = [
            m.counts.normalize(pseudocounts=0.1).log_odds() for m in motifs.parse(file, "jaspar")
        ]
    # One long sequence spares Biopython its overhead for each call.
    joined = Seq(
        "N".join(line for path in files for line in path.read_text().split() if line[0] != ">")
    )
    theirs = bench.seconds_of(
        lambda: [
            strand.calculate(joined).max()
            for m in matrices
            for strand in (m, m.reverse_complement())
        ]
    )
    bench.compare(
        f"Enrichment of {len(matrices):,} motifs in 2,000 records",
        ours,
        "Biopython's scan",
        theirs,
        10,
    )


def main() -> None:
    intersection()
    enrichment() if find_spec("Bio") else bench.missing("Biopython")
