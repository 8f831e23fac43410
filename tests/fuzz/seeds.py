"""Writes the fuzzer's first inputs, a folder for each parser, under the folder that is named."""

import sys
import tempfile
from pathlib import Path

from ensig.v1 import model_pb2
from tests.end_to_end import forms
from tests.end_to_end.program import ensig


def main() -> None:
    fasta = [form(forms.FASTA) for form in (forms.ANY_FORMS | forms.FASTA_FORMS).values()]
    seeds = {
        "entries": [
            *fasta,
            *(form(forms.BED) for form in forms.BED_FORMS.values()),
            b"c\t1\t9\t1\t0\t.\t2.5\t-1\t-1\t4\n" * 3,
        ],
        "genome": fasta,
        "index": [
            b"a\t18\t3\t18\t19\nb\t18\t25\t18\t19\n\f\f" + genome + b"\f\f" + bytes(8)
            for genome in (forms.FASTA, forms.bgzip(forms.FASTA))
        ],
        "variants": [forms.VCF, b"CHR,BP,A1,A2,SNP\n1,5,A,G,rs1\n"],
        "motifs": [
            forms.JASPAR,
            forms.MEME,
            forms.JASPAR + forms.MEME,
            b">\nA 0 0 1\nMEME\n1 1 1 1\n",
            b"motif\nTGASTCA\nGGAA/TTCC\n",
        ],
        "model": [],
    }
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        ensig("simulate", "--records", 12, "--length", 60, "--out", work)
        study = [
            "train",
            work / "enhancers.fa",
            "--controls",
            work / "controls.fa",
            "--overwrite",
            "--out",
            work / "out",
        ]
        (work / "motifs.txt").write_text("GGAA\nTGASTCANN\n")
        for options in (
            ["logistic", "--features", work / "motifs.txt"],
            ["forest", "--trees", 2, "--features", "kmers:1"],
            ["knn", "--features", "kmers:1"],
            ["gapped", "-l", 4, "-k", 3],
        ):
            ensig(*study, "--learner", *options)
            seeds["model"].append(without_effects((work / "out/model.ensig").read_bytes()))
        ensig(*study, "--shard", "1/5")
        seeds["shard"] = [(work / "out/shard.pb").read_bytes()]
    for parser, inputs in seeds.items():
        (folder := Path(sys.argv[1], parser)).mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(inputs):
            (folder / f"seed{index}").write_bytes(content)


def without_effects(file: bytes) -> bytes:
    """They would be most of the bytes that get mutated."""
    model = model_pb2.Model.FromString(file[20:])
    del model.substitution_effects[3:]
    return file[:20] + model.SerializeToString()


main()
