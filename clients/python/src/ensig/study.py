"""A study on a server, and its results."""

import io
import json
import tempfile
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import grpc
import pandas as pd

from ensig.v1 import events_pb2, spec_pb2, studies_pb2

from .connection import Connection, Error, PathLike

STATUSES = {code.value[0]: code.name for code in grpc.StatusCode}


class Study:
    """It runs on whether or not anybody waits for it."""

    def __init__(self, connection: Connection, id: str) -> None:
        self._connection = connection
        self.id = id

    def __repr__(self) -> str:
        return f"<ensig.Study {self.id}>"

    def events(self, after: int = 0) -> Iterator[events_pb2.Event]:
        """Each event once, until the end, through restarts of the server."""
        connection, request = (
            self._connection,
            studies_pb2.WatchStudyRequest(id=self.id, after=after),
        )
        for response in connection.persist(
            lambda: connection.studies.WatchStudy(request, metadata=connection.metadata)
        ):
            request.after = response.event.number
            yield response.event

    def wait(self) -> "Results":
        """Raises Error if the study failed or was cancelled."""
        end = deque(self.events(), maxlen=1)[0].end
        if end.code != 0:
            raise Error(STATUSES[end.code], end.message)
        return Results(self._connection, self.id, list(end.files))

    def cancel(self) -> None:
        self._connection.call(
            self._connection.studies.CancelStudy, studies_pb2.CancelStudyRequest(id=self.id)
        )

    def delete(self) -> None:
        self._connection.call(
            self._connection.studies.DeleteStudy, studies_pb2.DeleteStudyRequest(id=self.id)
        )


class Results:
    """A finished study's files, which are fetched when they are asked for."""

    def __init__(self, connection: Connection, id: str, files: list[str]) -> None:
        self._connection = connection
        self.study = Study(connection, id)
        self.files = files

    def _chunks(self, name: str) -> Iterator[bytes]:
        connection, request = (
            self._connection,
            studies_pb2.DownloadResultRequest(id=self.study.id, name=name),
        )
        for response in connection.persist(
            lambda: connection.studies.DownloadResult(request, metadata=connection.metadata)
        ):
            chunk = response.chunk
            request.offset += len(chunk)
            yield chunk

    def read(self, name: str) -> bytes:
        return b"".join(self._chunks(name))

    def __getitem__(self, name: str) -> pd.DataFrame:
        """A table, such as "metrics" or "signature"."""
        return pd.read_csv(
            io.BytesIO(self.read(f"{name}.tsv")),
            sep="\t",
            header=None if name.startswith("fragments") else 0,
            dtype={"contrast": str, "id": str},
            keep_default_na=False,
            na_values=["NA"],
        )

    @cached_property
    def summary(self) -> dict[str, Any]:
        return json.loads(self.read("summary.json"))

    @property
    def finding(self) -> str:
        parts = [*self.summary["contrasts"], self.summary]
        return "\n".join(sentence for part in parts for sentence in part["finding"])

    def file(self, name: str) -> spec_pb2.File:
        """A result as the input of another call, without a download."""
        return spec_pb2.File(study=self.study.id, name=name)

    def model(self, contrast: str | None = None) -> spec_pb2.File:
        """The model; of an atlas, that of one cell type."""
        if contrast is None and "model.ensig" in self.files:
            return self.file("model.ensig")
        for one in self.summary["contrasts"]:
            if one["name"] == contrast and one["model_file"]:
                return self.file(one["model_file"])
        raise Error("NOT_FOUND", f"the study has no model for {contrast or 'all its records'}")

    def save(self, folder: PathLike, overwrite: bool = False) -> None:
        """Writes what the command would. No file appears before all have arrived."""
        folder = Path(folder)
        for name in self.files:
            if name.startswith(".") or Path(name).name != name:
                raise Error("INTERNAL", f"the server named a result {name!r}")
            if (folder / name).exists() and not overwrite:
                raise FileExistsError(f"{folder / name} exists; pass overwrite=True")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
            for name in self.files:
                with Path(drafts, name).open("wb") as draft:
                    draft.writelines(self._chunks(name))
            for name in self.files:
                Path(drafts, name).replace(folder / name)
