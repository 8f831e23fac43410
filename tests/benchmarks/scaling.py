"""How gapped training grows with its input, and scanning against decompression."""

from . import bench
from .gapped import LS_GKM, simulated


def main() -> None:
    bed = bench.DATA / "fantom5/robust.bed"
    bench.study("signature", bed, "--genome", bench.GENOME, out="signature", repeats=1)
    ours = bench.ensig(
        "scan", bench.WORK / "signature/model.ensig", "--genome", bench.GENOME, repeats=7
    ).seconds
    bench.compare(
        "Scanning 133 Mb with a signature",
        ours,
        "`bgzip -d`",
        bench.run("bgzip", "-dc", bench.GENOME).seconds,
        0.5,
    )
    for records in (10_000, 100_000, 1_000_000):
        positives, controls = simulated(records, 300)
        cost = bench.study(
            "train", positives, "--controls", controls, *LS_GKM, out="scaling", threads=2, repeats=1
        )
        products = bench.summary("scaling")["contrasts"][0]["kernel_products"]
        bench.remark(
            f"gapped training, {records:,} records of 300 bp, two threads: {cost.seconds:.1f} s, "
            f"{products} products of {cost.seconds / products:.3f} s, {cost.mebibytes:.0f} MiB"
        )
