"""The same work locally, through a server and from Python; and latency under load."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ensig import Client
from ensig.v1 import models_pb2

from . import bench

TARGET = 1 / 1.1


def flags_of(options: dict[str, Any]) -> list[object]:
    return [
        word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)
    ]


def through_each(
    work: str, address: str, command: list[object], python: Callable[[Client], object]
) -> None:
    """A server has its files after the first of three rounds, which are interleaved."""
    times = []
    with Client(address) as remote:
        for _ in range(3):
            local = bench.ensig(*command, threads=2, repeats=1).seconds
            served = bench.ensig(*command, "--server", address, repeats=1).seconds
            times.append(
                [
                    local,
                    served,
                    bench.seconds_of(partial(python, remote)),
                    bench.seconds_of(partial(privately, python)),
                ]
            )
    local, *others = np.min(times, axis=0)
    for way, seconds in zip(
        ("command with --server", "Python, remote", "Python, starting its own server"),
        others,
        strict=True,
    ):
        bench.compare(f"{work}: {way}", seconds, "local command", local, TARGET)


def privately(python: Callable[[Client], object]) -> None:
    with Client.local(threads=2, program=str(bench.BIN / "ensig")) as client:
        python(client)


def latencies(client: Client, request: models_pb2.PredictRequest) -> np.ndarray:
    times = []
    for _ in range(3000):
        start = time.perf_counter()
        list(client._connection.models.Predict(iter([request])))
        times.append(time.perf_counter() - start)
        time.sleep(0.001)
    return np.percentile(times, [50, 99])


def main() -> None:
    warnings.simplefilter("ignore")
    lines = bench.DATA / "fantom5/cell_lines"
    robust = bench.DATA / "fantom5/robust.fa"
    records = bench.write_fasta("records.fa", bench.bases_of(bench.windows([300] * 200_000)))
    bench.study(
        "train",
        robust,
        "--synthetic",
        "shuffle",
        "--learner",
        "gapped",
        "--runs",
        0,
        out="served",
        threads=2,
        repeats=1,
    )
    model = bench.WORK / "served/model.ensig"
    out = ["--overwrite", "--out", bench.WORK / "results"]

    def saved(analysis: str, inputs: object, options: dict[str, Any], client: Client) -> None:
        client.run(analysis, inputs, **options).save(bench.WORK / "python-results", overwrite=True)

    with bench.serving(2, "--state", bench.fresh("state")) as address:
        studies: list[tuple[str, object, dict[str, Any]]] = [
            ("atlas", lines, {"genome": bench.GENOME}),
            ("signature", robust, {"protocol": "published"}),
            ("train", robust, {"synthetic": "shuffle", "learner": "gapped"}),
        ]
        for analysis, inputs, options in studies:
            through_each(
                analysis,
                address,
                [analysis, inputs, *flags_of(options), *out],
                partial(saved, analysis, inputs, options),
            )
        through_each(
            "predict, 200,000 records",
            address,
            ["predict", model, records],
            lambda client: client.predict(model, records),
        )
        through_each(
            "scan, 133 Mb",
            address,
            ["scan", model, "--genome", bench.GENOME],
            lambda client: client.scan(model, bench.GENOME),
        )

        with Client(address) as client:
            request = models_pb2.PredictRequest(
                model=client.share(model), sequences=[{"bases": "ACGTTGACTCAGGAAGT" * 20}]
            )
            idle = latencies(client, request)
            atlas = client.submit("atlas", lines, genome=bench.GENOME, runs=10_000)
            next(event for event in atlas.events() if event.HasField("run"))
            busy = latencies(client, request)
            small = bench.seconds_of(lambda: client.signature(robust, synthetic="shuffle"))
            atlas.cancel()
            alone = bench.seconds_of(lambda: client.signature(robust, synthetic="shuffle"))
    bench.compare("One record during an atlas, 99th percentile", busy[1], "idle", idle[1], 0.1)
    bench.compare("The same, median", busy[0], "idle", idle[0], None)
    bench.compare("A signature during an atlas", small, "idle", alone, None)
