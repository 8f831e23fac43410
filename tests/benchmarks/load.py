"""200 clients at once, some stalled and some vanishing, over 1,000 studies."""

import collections
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ensig import Client, Error
from ensig.v1 import models_pb2

from . import bench

WORKING, STALLED, VANISHING, STUDIES = 160, 20, 20, 1000


def resident_mebibytes(process: int) -> float:
    (kibibytes,) = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kibibytes) / 1024


def main() -> None:
    bases = bench.bases_of(bench.windows([200] * 100_000))
    large = bench.write_fasta("load.fa", bases)
    bench.study(
        "train",
        bench.write_fasta("few.fa", bases[:200]),
        "--synthetic",
        "mutate",
        out="load",
        repeats=1,
    )
    model = bench.WORK / "load/model.ensig"
    outcomes: collections.Counter[str] = collections.Counter()
    memory: list[float] = []
    done = threading.Event()

    with bench.server(2, "--state", bench.fresh("state")) as (address, process):
        with Client(address) as first:
            explaining = models_pb2.ExplainRequest(
                model=first.share(model), source={"file": first.share(large)}
            )

        def work(index: int) -> None:
            records = "".join(f">r\n{one}\n" for one in bases[index * 100 :][:100]).encode()
            with Client(address, reconnect=0) as client:
                try:
                    results = client.signature(records, protocol="published", runs=2)
                    assert len(results["metrics"]) == 4
                    assert len(client.predict(results.model(), bases[:5])) == 5
                    outcomes["finished"] += 1
                except Error as error:
                    outcomes[str(error)] += 1
            memory.append(resident_mebibytes(process))

        def hold(seconds: float | None) -> None:
            """Reads one answer of a long stream, waits, and drops the connection."""
            while not done.is_set():
                with Client(address) as client:
                    stream = client._connection.models.Explain(explaining)
                    next(stream)
                    done.wait(seconds)
                outcomes["dropped streams"] += 1

        start = time.perf_counter()
        with ThreadPoolExecutor(STALLED + VANISHING) as others, ThreadPoolExecutor(WORKING) as pool:
            holding = [others.submit(hold, wait) for wait in [None] * STALLED + [2] * VANISHING]
            try:
                list(pool.map(work, range(STUDIES)))
            finally:
                done.set()
            for future in holding:
                future.result()
        bench.remark(f"{dict(outcomes)} in {time.perf_counter() - start:.0f} s")
        peaks = [f"{max(memory[at : at + 200]):.0f}" for at in range(0, STUDIES, 200)]
        time.sleep(2)
        bench.remark(
            f"MiB in each 200 studies: {', '.join(peaks)}; then {resident_mebibytes(process):.0f}"
        )
    if outcomes["finished"] != STUDIES:
        raise SystemExit("some calls failed")
