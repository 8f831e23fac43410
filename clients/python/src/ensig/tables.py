"""The streams of the Models service as pandas tables. Notes on the input become warnings."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ensig.v1 import models_pb2

STATUSES = {
    number: name.removeprefix("ROW_STATUS_").lower()
    for name, number in models_pb2.RowStatus.items()
}


def noted(responses: Iterable[Any]) -> Iterator[Any]:
    for response in responses:
        for note in response.notes:
            warnings.warn(f"{note.count:,} {note.text}", stacklevel=2)
        yield response


def last_floats(message: Any, count: int, kind: str = "<f4") -> np.ndarray:
    """A packed field that ends its message, without a Python object for each number."""
    data = message.SerializeToString()
    return np.frombuffer(data, kind, count, len(data) - np.dtype(kind).itemsize * count)


def joined(parts: list[np.ndarray], kind: type = np.float32) -> np.ndarray:
    return np.concatenate([np.empty(0, kind), *parts])


def predictions(responses: Iterable[models_pb2.PredictResponse]) -> pd.DataFrame:
    ids: list[str] = []
    parts = []
    for response in noted(responses):
        ids += response.ids[:]
        parts.append(last_floats(response, len(response.values), "<f8"))
    score, probability = joined(parts).reshape(-1, 2).T
    status = np.array(["ok", "no_usable_window"], object)[np.isnan(score).astype(int)]
    return pd.DataFrame({"id": ids, "score": score, "probability": probability, "status": status})


def effects(responses: Iterable[models_pb2.ScoreVariantsResponse]) -> pd.DataFrame:
    rows = []
    for response in noted(responses):
        models = list(enumerate(response.models))
        for row in response.variants:
            for at, model in models:
                effect = row.effects[at]
                delta = effect.delta or (0.0 if effect.HasField("delta") else np.nan)
                place = effect.percentile or (0.0 if effect.HasField("percentile") else np.nan)
                rows.append(
                    (
                        row.chromosome,
                        row.position,
                        row.id,
                        row.ref,
                        row.alt,
                        model,
                        delta,
                        place,
                        effect.status,
                    )
                )
    table = pd.DataFrame(
        rows, columns=["chrom", "pos", "id", "ref", "alt", "model", "delta", "percentile", "status"]
    )
    return table.assign(status=table["status"].map(STATUSES))


def repeated(names: list[str], counts: list[int]) -> pd.Categorical:
    distinct = pd.Categorical(names)
    return pd.Categorical.from_codes(np.repeat(distinct.codes, counts), distinct.categories)


def unbundled(responses: Iterable[models_pb2.ScanResponse]) -> Iterator[models_pb2.ScanResponse]:
    return noted(part for whole in responses for part in whole.bundle)


def windows(responses: Iterable[models_pb2.ScanResponse]) -> pd.DataFrame:
    names, counts, starts, scores, width = [], [], [], [], 0
    for response in unbundled(responses):
        for run in response.runs:
            width = response.window
            names.append(response.chromosome)
            counts.append(len(run.scores))
            starts.append(run.start + response.step * np.arange(counts[-1]))
            scores.append(last_floats(run, counts[-1]))
    start = joined(starts, np.int64)
    columns = {
        "chrom": repeated(names, counts),
        "start": start,
        "end": start + width,
        "score": joined(scores),
    }
    return pd.DataFrame(columns, copy=False)


def candidates(responses: Iterable[models_pb2.ScanResponse]) -> pd.DataFrame:
    rows = [
        (row.chromosome, row.start, row.end, row.score)
        for response in unbundled(responses)
        for row in response.candidates
    ]
    return pd.DataFrame(rows, columns=["chrom", "start", "end", "score"])


def contributions(responses: Iterable[models_pb2.ExplainResponse]) -> pd.DataFrame:
    ids, counts, positions, bases, values = [], [], [], [], []
    for response in noted(responses):
        for piece in response.explanations:
            count, is_first = len(piece.contributions), piece.start == 0
            if is_first:
                values.append(
                    np.array(
                        [piece.bias if piece.status == models_pb2.ROW_STATUS_OK else np.nan],
                        np.float32,
                    )
                )
            ids.append(piece.id)
            counts.append(count + is_first)
            positions.append(np.arange(piece.start + 1 - is_first, piece.start + 1 + count))
            bases.append("-" * is_first + piece.bases[:count])
            values.append(last_floats(piece, count))
    codes = "".join(bases).upper().encode().translate(bytes.maketrans(b"-ACGTN", bytes(range(6))))
    columns = {
        "id": repeated(ids, counts),
        "position": joined(positions, np.int64),
        "base": pd.Categorical.from_codes(np.frombuffer(codes, np.int8), ["bias", *"ACGTN"]),
        "contribution": joined(values),
    }
    return pd.DataFrame(columns, copy=False)


def features(responses: Iterable[models_pb2.EncodeResponse]) -> pd.DataFrame:
    motifs: list[str] = []
    ids: list[str] = []
    unusable: list[int] = []
    parts = []
    for response in noted(responses):
        motifs += response.motifs
        unusable += [len(ids) + at for at in response.unusable]
        ids += response.ids
        response.ClearField("unusable")
        response.ClearField("notes")
        parts.append(last_floats(response, len(response.values)))
    values = joined(parts).reshape(len(ids), len(motifs))
    values[unusable] = np.nan
    return pd.DataFrame(values, pd.Index(ids, name="id"), motifs, copy=False)


def weights(responses: Iterable[models_pb2.ExportWeightsResponse]) -> pd.DataFrame:
    words: list[str] = []
    parts = []
    for response in responses:
        words += response.lmers
        parts.append(last_floats(response, len(response.weights)))
    return pd.DataFrame({"kmer": words, "weight": joined(parts)})
