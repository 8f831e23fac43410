"""The calls that users make."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from ensig.v1 import models_pb2, spec_pb2, studies_pb2

from . import files, tables
from .connection import Connection, PathLike
from .files import Source
from .local import LocalServer
from .options import as_list, fill
from .study import Results, Study

# One input, several, a folder of them, or inputs by their contrasts' names.
Inputs: TypeAlias = Source | Iterable[Source] | Mapping[str, Source]


def batches_of(
    sequences: Iterable[tuple[object, str]], model: spec_pb2.File
) -> list[models_pb2.PredictRequest]:
    batches, size = [models_pb2.PredictRequest(model=model, as_columns=True)], 0
    for name, bases in sequences:
        if size > 0 and size + len(bases) > 1 << 18:
            batches.append(models_pb2.PredictRequest(as_columns=True))
            size = 0
        size += len(batches[-1].sequences.add(id=str(name), bases=bases).id) + len(bases) + 8
    return batches


class Client:
    """Options are named like the command's flags: `--split-by group` is `split_by="group"`."""

    def __init__(
        self,
        address: str,
        *,
        token: str | None = None,
        tls_ca: PathLike | None = None,
        tls_cert: PathLike | None = None,
        tls_key: PathLike | None = None,
        plaintext: bool = False,
        reconnect: float = 120,
    ) -> None:
        """Uses TLS off loopback. A lost server is awaited for `reconnect` seconds."""
        token = token or os.environ.get("ENSIG_TOKEN")
        self._connection = Connection(
            address, token, [tls_ca, tls_key, tls_cert], plaintext, reconnect
        )
        self._server: LocalServer | None = None

    @classmethod
    def local(
        cls,
        *,
        threads: int | None = None,
        memory: str | None = None,
        state: PathLike | None = None,
        program: str = "ensig",
    ) -> "Client":
        """Starts a private server. Without `state`, its results go when the client is closed."""
        server = LocalServer(program, {"threads": threads, "memory": memory, "state": state})
        client = cls(server.address, token=server.token, reconnect=0)
        client._server = server
        return client

    def close(self) -> None:
        self._connection.channel.close()
        if self._server:
            self._server.stop()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def share(self, source: Source) -> spec_pb2.File:
        """Makes a file known to the server. Passing the result saves reading the file again."""
        return files.share(self._connection, source, in_place=self._server is not None)

    def _inputs(self, inputs: Inputs) -> Iterator[spec_pb2.Input]:
        if isinstance(inputs, Mapping):
            yield from (
                spec_pb2.Input(name=name, file=self.share(one)) for name, one in inputs.items()
            )
            return
        for one in as_list(inputs):
            is_folder = isinstance(one, str | os.PathLike) and Path(one).is_dir()
            yield from (
                spec_pb2.Input(file=self.share(part))
                for part in (files.files_in(Path(one)) if is_folder else [one])
            )

    def submit(
        self, analysis: str, inputs: Inputs = (), *, request_id: str = "", **options: Any
    ) -> Study:
        """Starts a study, such as "signature", and returns at once."""
        request = studies_pb2.CreateStudyRequest(request_id=request_id or uuid.uuid4().hex)
        if analysis == "consensus":
            options["widths"] = options.pop("width", None)
        if options.pop("matched", False):
            options["source"] = "genome"
        fill(
            request.spec,
            options | {"analysis": analysis, "inputs": self._inputs(inputs)},
            self.share,
        )
        return self.study(
            self._connection.call(self._connection.studies.CreateStudy, request).study.id
        )

    def run(self, analysis: str, inputs: Inputs = (), **options: Any) -> Results:
        """Waits for a study. Ctrl-C cancels it."""
        study = self.submit(analysis, inputs, **options)
        try:
            return study.wait()
        except KeyboardInterrupt:
            study.cancel()
            raise

    def signature(self, positives: Inputs, **options: Any) -> Results:
        return self.run("signature", positives, **options)

    def atlas(self, cell_types: Inputs, **options: Any) -> Results:
        return self.run("atlas", cell_types, **options)

    def compare(self, positives: Inputs, **options: Any) -> Results:
        return self.run("compare", positives, **options)

    def train(self, positives: Inputs, **options: Any) -> Results:
        return self.run("train", positives, **options)

    def consensus(self, callers: Inputs, **options: Any) -> Results:
        return self.run("consensus", callers, **options)

    def enrich(self, positives: Inputs, **options: Any) -> Results:
        return self.run("enrich", positives, **options)

    def study(self, id: str) -> Study:
        return Study(self._connection, id)

    def studies(self) -> Iterator[Study]:
        """The caller's, oldest first."""
        request = studies_pb2.ListStudiesRequest()
        while True:
            page = self._connection.call(self._connection.studies.ListStudies, request)
            yield from (self.study(study.id) for study in page.studies)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _table(
        self, method: str, request: Any, collect: Callable[[Any], pd.DataFrame], **options: Any
    ) -> pd.DataFrame:
        fill(request, options, self.share)
        connection = self._connection
        return connection.repeat(
            lambda: collect(
                getattr(connection.models, method)(request, metadata=connection.metadata)
            )
        )

    def predict(
        self,
        model: Source,
        records: Source | Mapping[Any, str] | pd.Series | list[str],
        **options: Any,
    ) -> pd.DataFrame:
        """`id score probability status`, for a file, or for sequences: a list, or by their ids."""
        if isinstance(records, Mapping | pd.Series | list):
            requests = batches_of(
                enumerate(records) if isinstance(records, list) else records.items(),
                self.share(model),
            )
        else:
            requests, options = (
                [models_pb2.PredictRequest(as_columns=True)],
                options | {"model": model, "file": records},
            )
        fill(requests[0], options, self.share)
        connection = self._connection
        return connection.repeat(
            lambda: tables.predictions(
                connection.models.Predict(iter(requests), metadata=connection.metadata)
            )
        )

    def scan(
        self, model: Source, genome: Source, *, candidates: bool = False, **options: Any
    ) -> pd.DataFrame:
        """`chrom start end score`: each whole window, or only the merged candidates."""
        request, collect = (
            models_pb2.ScanRequest(candidates=candidates, bundled=True),
            tables.candidates if candidates else tables.windows,
        )
        return self._table("Scan", request, collect, model=model, genome=genome, **options)

    def variants(
        self, models: Source | Iterable[Source], variants: Source, genome: Source
    ) -> pd.DataFrame:
        """`chrom pos id ref alt model delta percentile status`"""
        request = models_pb2.ScoreVariantsRequest()
        return self._table(
            "ScoreVariants",
            request,
            tables.effects,
            models=models,
            variants=variants,
            genome=genome,
        )

    def explain(self, model: Source, records: Source, **options: Any) -> pd.DataFrame:
        """`id position base contribution`, where position 0 is the bias."""
        return self._table(
            "Explain",
            models_pb2.ExplainRequest(),
            tables.contributions,
            model=model,
            file=records,
            **options,
        )

    def encode(self, records: Source, **options: Any) -> pd.DataFrame:
        """A column for each motif, indexed by id."""
        return self._table(
            "Encode", models_pb2.EncodeRequest(), tables.features, file=records, **options
        )

    def weights(self, model: Source) -> pd.DataFrame:
        """`kmer weight`"""
        return self._table(
            "ExportWeights", models_pb2.ExportWeightsRequest(), tables.weights, model=model
        )
