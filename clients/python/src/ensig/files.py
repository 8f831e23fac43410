"""Makes the things that Python has into files that the service knows."""

import hashlib
import io
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pandas as pd

from ensig.v1 import files_pb2, spec_pb2

from .connection import Connection, Error, PathLike

# A path, a file's content, a table, or a file that the server already has.
Source: TypeAlias = PathLike | bytes | pd.DataFrame | spec_pb2.File


def offered(name: str) -> spec_pb2.File:
    """A genome or a model that the server offers to all."""
    return spec_pb2.File(offered=name)


def server_path(path: PathLike) -> spec_pb2.File:
    """A file under the server's data root."""
    return spec_pb2.File(name=f"server:{printable(path)}", path=os.fsencode(path))


def printable(path: PathLike) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def chunks_of(stream: BinaryIO) -> Iterator[bytes]:
    stream.seek(0)
    return iter(partial(stream.read, 1 << 20), b"")


def upload(connection: Connection, name: str, stream: BinaryIO) -> spec_pb2.File:
    """Sends a file unless the server has it."""
    digest = hashlib.sha256()
    for chunk in chunks_of(stream):
        digest.update(chunk)
    size, sha256 = stream.tell(), digest.hexdigest()

    def send() -> str:
        requests = (files_pb2.UploadFileRequest(chunk=c, bytes=size) for c in chunks_of(stream))
        return connection.files.UploadFile(requests, metadata=connection.metadata).file.sha256

    try:
        connection.call(connection.files.GetFile, files_pb2.GetFileRequest(sha256=sha256))
    except Error as error:
        if error.code != "NOT_FOUND":
            raise
        if connection.repeat(send) != sha256:
            raise Error("DATA_LOSS", f"{name} changed while it was sent") from None
    return spec_pb2.File(name=name, sha256=sha256)


def share(connection: Connection, source: Source, in_place: bool) -> spec_pb2.File:
    """With `in_place`, the server can read this machine's files."""
    if isinstance(source, spec_pb2.File):
        return source
    if isinstance(source, pd.DataFrame):
        source = source.to_csv(sep="\t", index=source.index.name is not None).encode()
    if isinstance(source, bytes):
        return upload(connection, "data", io.BytesIO(source))
    path = Path(source)
    with path.open("rb") as stream:
        if not path.is_file():
            return upload(connection, printable(path), io.BytesIO(stream.read()))
        if in_place:
            return spec_pb2.File(name=printable(path), path=bytes(path.resolve()))
        return upload(connection, printable(path), stream)


def files_in(folder: Path) -> list[Path]:
    """As the command takes a folder: without hidden files, indexes and notes."""
    others = ("~", ".fai", ".gzi", ".tbi", ".csi", ".md", ".md5", ".ini", ".db")
    return sorted(
        path
        for path in folder.iterdir()
        if not (
            path.is_dir() or path.name.startswith((".", "README")) or path.name.endswith(others)
        )
    )
