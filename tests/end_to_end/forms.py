"""Two clean files, the ways in which people save them, and files that are wrong."""

import csv
import gzip
import io
import re
import subprocess

FASTA = b">a\nACGTTGCAAGGCTTAACG\n>b\nGGAATTCCGGAATGACCA\n"
BED = b"chr1\t100000\t100200\nchr2\t5\t300\nchrM\t0\t50\n"


def bgzip(content):
    return subprocess.run(["bgzip"], input=content, capture_output=True, check=True).stdout


ANY_FORMS = {
    "gzip": gzip.compress,
    "joined gzip": lambda text: gzip.compress(text[:9]) + gzip.compress(text[9:]),
    "bgzip": bgzip,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n \n"),
    "no final newline": lambda text: text[:-1],
    "trailing spaces": lambda text: text.replace(b"\n", b"  \n"),
}
FASTA_FORMS = {
    "lower case": bytes.lower,
    "rna": lambda text: text.replace(b"T", b"U"),
    "description": lambda text: text.replace(b">a", b">a an enhancer, \xe9"),
    "wrapped": lambda text: text.replace(b"AA", b"A\nA"),
    "table": lambda _: b"Sequence list\nID,Sequence\na,ACGTTGCAAGGCTTAACG\nb,GGAATTCCGGAATGACCA\n",
}
BED_FORMS = {
    "spaces": lambda text: text.replace(b"\t", b"  "),
    "commas": lambda text: text.replace(b"\t", b","),
    "semicolons": lambda text: b"sep=;\n" + text.replace(b"\t", b";") + b";;\n",
    "browser": lambda text: b"browser position chr1:1-9\ntrack name=x\n# sequence data\n" + text,
    "title": lambda text: b"Table S1. Enhancer sequence coordinates\nChr\tStart\tEnd\n" + text,
    "own header": lambda text: b"where\tfrom\tto\n" + text,
    "scientific": lambda text: text.replace(b"100000", b"1e+05"),
    "every digit": lambda text: text.replace(b"100000", b"1.00000E+05"),
    "ensembl": lambda text: text.replace(b"chrM", b"MT").replace(b"chr", b""),
    "bed6": lambda text: text.replace(b"\n", b"\tpeak one\t0\t-\n"),
    "write.csv": lambda _: (
        b'"","V1","V2","V3"\n"1","chr1",1e+05,100200\n"2","chr2",5,300\n"3","chrM",0,50\n'
    ),
    "write.table": lambda _: (
        b'"chr" "start" "end"\n"1" "chr1" 1e+05 100200\n"2" "chr2" 5 300\n"3" "chrM" 0 50\n'
    ),
    "granges": lambda _: (
        b"seqnames,start,end,width\nchr1,100001,100200,200\nchr2,6,300,295\nchrM,1,50,50\n"
    ),
    "places": lambda _: b"chr1:100000-100200\nchr2:5-300\nchrM:0-50\n",
    "named places": lambda _: b"name,locus\nx,chr1:100000-100200\ny,chr2:5-300\nz,chrM:0-50\n",
    "reordered": lambda _: (
        b'end,note,chrom,start\n100200,"a, ""b""\nc",chr1,100000\n300,,chr2,5\n50,,chrM,0\n'
    ),
}


BAD_FILES = [
    (b"", "an empty file"),
    (b">p\nMEEPQSDPSVEPPLSQETFSDLWKLLPEN\n", "line 2: expected DNA"),
    (b"@read\nACGT\n+\nIIII\n", "FASTQ"),
    (b"\x43\x27\x41\x1a\0\0\0\0", "2bit"),
    (b"PK\x03\x04\0\0", "spreadsheet"),
    (FASTA.decode().encode("utf-16"), "UTF-16"),
    (b"<!DOCTYPE html>\n<html>404</html>\n", "HTML"),
    (gzip.compress(FASTA * 100)[:-12], "cut off"),
    (bgzip(FASTA * 100)[:-28], "cut off"),
    (BED + b"chr1\t300\t200\n", "line 4: the start 300 is after the end 200"),
    (b"chr1\t-5\t200\n" + BED, "line 1: the start must be a whole number"),
    (b"chr1\tabc\t200\n" + BED, "line 1: the start must be a whole number"),
    (b"chr1\t200\n" + BED, "line 1: expected"),
    (BED + b"chr1\t200\n", "line 4: expected at least 3 columns"),
    (b"chr1:5-300\nchr1:300-200\n", "line 2: expected a place"),
    (BED + b"chr9\t1\t200\n", "'chr9'"),
    (BED + b"chrM\t900\t1001\n", "different assemblies"),
    (b"chrom\tstart\tend\n", "no rows"),
    (FASTA, "at least 5 groups"),
]

JASPAR = b">M1 ETS\nA [ 0 0 9 9 ]\nC [ 0 0 0 0 ]\nG [ 9 9 0 0 ]\nT [ 0 0 0 0 ]\n".replace(
    b" ", b"\t"
)
MEME = b"""MEME version 4

ALPHABET= ACGT

MOTIF M1 ETS
letter-probability matrix: alength= 4 w= 3 nsites= 20 E= 0
0.1\t0.1\t0.7\t0.1
0.7\t0.1\t0.1\t0.1
0.25\t0.25\t0.25\t0.25
"""
VCF = b"##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\nchr1\t5\t.\tA\tC,<DEL>\n"


def as_sheet(text, delimiter, comma=False, quoting=csv.QUOTE_MINIMAL):
    """As a spreadsheet saves tab-separated text: every row as wide as the widest."""
    rows = [line.split("\t") for line in text.decode().splitlines()]
    saved = io.StringIO()
    for row in rows:
        cells = [re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) if comma else cell for cell in row]
        csv.writer(saved, delimiter=delimiter, quoting=quoting).writerow(
            cells + [""] * (max(map(len, rows)) - len(row))
        )
    return b"\xef\xbb\xbf" + saved.getvalue().encode()


def with_row_names(text):
    """As R's write.csv."""
    lines = as_sheet(text, ",", quoting=csv.QUOTE_ALL)[3:].splitlines(keepends=True)
    return b"".join(b'"%s",%s' % (b"%d" % at if at else b"", line) for at, line in enumerate(lines))


SHEET_FORMS = [
    lambda text: as_sheet(text, "\t"),
    lambda text: as_sheet(text, ","),
    lambda text: as_sheet(text, ";", comma=True),
    lambda text: as_sheet(text, ",", quoting=csv.QUOTE_ALL),
]
TABLE_FORMS = [*SHEET_FORMS, with_row_names, lambda text: b"Table S2\n\n" + text]


def with_places(text, heading=b"Id\t"):
    """As FANTOM5's matrices, whose rows are named like chr1:100-200."""
    text = text.replace(b"chrom\tstart\tend\t", heading)
    return re.sub(rb"(?m)^(\w+)\t(\d+)\t(\d+)(?=\t)", rb"\1:\2-\3", text)


ACTIVITY_FORMS = [
    *TABLE_FORMS,
    with_places,
    lambda text: with_places(text, b""),
    lambda text: with_places(text, b"").replace(b"\t", b" "),
    lambda text: as_sheet(with_places(text, b"\t"), ",", quoting=csv.QUOTE_ALL),
    lambda text: with_row_names(with_places(text, b"locus\t")),
]
VCF_FORMS = [
    *SHEET_FORMS,
    lambda text: text.replace(b"\t100000\t", b"\t1e+05\t"),
    lambda text: with_row_names(text[text.index(b"CHROM") :]),
]
