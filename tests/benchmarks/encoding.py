"""k-mer counting against Biostrings, and matched controls against decompression."""

import shutil
import subprocess

from . import bench

BIOSTRINGS = """
suppressMessages(library(Biostrings))
records <- readDNAStringSet(commandArgs(TRUE)[1])
cat(min(replicate(5, system.time(oligonucleotideFrequency(records, 4, as.prob = TRUE))[3])))
"""


def main() -> None:
    windows = bench.paper_sized_windows()
    fasta = bench.write_fasta("counting.fa", 2 * bench.bases_of(windows))
    ours = float(subprocess.check_output([bench.BIN / "count_kmers", fasta]))
    peer = (
        shutil.which("Rscript")
        and subprocess.run(["Rscript", "-e", BIOSTRINGS, fasta], capture_output=True).stdout
    )
    if peer:
        bench.compare(
            "4-mer frequencies of 77,108 records in memory", ours, "Biostrings", float(peer), 3
        )
    else:
        bench.missing("Biostrings")
    whole = bench.ensig("encode", fasta, "--features", "kmers:4:stranded").seconds
    bench.remark(f"`ensig encode`, which also reads the file and prints the table: {whole:.2f} s")

    bed = bench.WORK / "windows.bed"
    bed.write_text("".join(f"{name}\t{start}\t{end}\n" for name, start, end in sorted(windows)))
    ours = bench.study("controls", bed, "--genome", bench.GENOME, out="controls", repeats=7).seconds
    for tool in ("gzip", "bgzip"):
        once = bench.run(tool, "-dc", bench.GENOME).seconds
        bench.compare(
            "Matched controls for 38,554 intervals", ours, f"`{tool} -d` twice", 2 * once, 1
        )
