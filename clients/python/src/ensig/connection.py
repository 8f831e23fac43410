"""The channel to a server, with its credentials and its retries."""

import ipaddress
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import grpc

from ensig.v1 import files_pb2_grpc, models_pb2_grpc, studies_pb2_grpc

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class Error(Exception):
    """A refusal or a failure. `code` is a gRPC status, such as "INVALID_ARGUMENT"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Connection:
    def __init__(
        self,
        address: str,
        token: str | None,
        pems: list[PathLike | None],
        plaintext: bool,
        reconnect: float,
    ) -> None:
        """`pems` are the authority, the key and the certificate."""
        options = {
            "grpc.enable_http_proxy": int(not is_loopback(address)),
            "grpc.initial_reconnect_backoff_ms": 100,
            "grpc.max_reconnect_backoff_ms": 2000,
            "grpc.keepalive_time_ms": 60_000,
            "grpc.http2.max_pings_without_data": 0,
            "grpc.use_local_subchannel_pool": 1,
        }
        if any(pems) and plaintext:
            raise ValueError("plaintext excludes the tls options")
        if any(pems) or not (plaintext or is_loopback(address)):
            tls = grpc.ssl_channel_credentials(*(pem and Path(pem).read_bytes() for pem in pems))
            self.channel = grpc.secure_channel(address, tls, list(options.items()))
        else:
            self.channel = grpc.insecure_channel(address, list(options.items()))
        self.metadata = [("authorization", f"Bearer {token.strip()}")] if token else []
        self.files = files_pb2_grpc.FilesServiceStub(self.channel)
        self.studies = studies_pb2_grpc.StudiesServiceStub(self.channel)
        self.models = models_pb2_grpc.ModelsServiceStub(self.channel)
        self._reconnect = reconnect
        self._was_reached = False

    def persist(self, start: Callable[[], Iterator[T]]) -> Iterator[T]:
        """Yields a stream's items, and starts it again while a server that was there is away."""
        deadline = None
        while True:
            stream = None
            try:
                for item in (stream := start()):
                    self._was_reached, deadline = True, None
                    yield item
                return
            except grpc.RpcError as error:
                deadline = deadline or time.monotonic() + self._reconnect
                is_away = error.code() == grpc.StatusCode.UNAVAILABLE
                if not (is_away and self._was_reached and time.monotonic() < deadline):
                    self._was_reached |= not is_away
                    raise Error(error.code().name, error.details()) from None
                time.sleep(0.05)
            finally:
                if isinstance(stream, grpc.Call):
                    stream.cancel()

    def repeat(self, work: Callable[[], T]) -> T:
        """The same for work that can be done again from its start."""
        (result,) = self.persist(lambda: iter([work()]))
        return result

    def call(self, method: Callable[..., T], request: object) -> T:
        return self.repeat(lambda: method(request, metadata=self.metadata))
