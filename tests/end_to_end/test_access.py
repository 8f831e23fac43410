"""TLS, callers, the data root, limits and monitoring."""

import gzip
import json
import re
import subprocess
import urllib.error
import urllib.request

import grpc
import pytest
from prometheus_client.parser import text_string_to_metric_families

from ensig import Client, Error, offered, server_path

from .program import Server, contents, ensig, printed, refusal, serving, until

TOKENS = {"first": "a" * 32, "second": "b" * 32}
SMALL = {"synthetic": "shuffle", "runs": 2}
ENDLESS = {"synthetic": "shuffle", "protocol": "published", "runs": 10000}


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")

    def certificate(name, *options):
        line = (
            f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        )
        line += f" -keyout {name}.key -out {name}.crt"
        subprocess.run([*line.split(), *options], cwd=folder, check=True, capture_output=True)

    signed = ["-CA", "ca.crt", "-CAkey", "ca.key"]
    certificate("ca")
    certificate("server", *signed, "-addext", "subjectAltName=IP:127.0.0.1")
    certificate("first", *signed)
    certificate("second")
    (folder / "tokens").write_text(
        "# callers\r\n" + "".join(f"{n} {t}\r\n" for n, t in TOKENS.items())
    )
    (folder / "token").write_text(TOKENS["first"] + "\n")
    return folder


def tls(secrets, name="server"):
    return ["--tls-cert", secrets / f"{name}.crt", "--tls-key", secrets / f"{name}.key"]


def refused(code, text=""):
    return pytest.raises(Error, match=rf"(?s){text}.*\[{code}\]")


def page(server, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return opener.open(server.pages + path).read().decode()
    except urllib.error.HTTPError as error:
        return error.code


def metric(server, name, **labels):
    families = text_string_to_metric_families(page(server, "/metrics"))
    return sum(s.value for f in families for s in f.samples if (s.name, s.labels) == (name, labels))


def test_other_addresses_need_tls_and_callers(secrets):
    for partial in ([], tls(secrets), ["--tokens", secrets / "tokens"]):
        assert "not a loopback" in refusal("serve", "--listen", "0.0.0.0:0", *partial)
    assert "not a loopback" in refusal("serve", "--listen", "127.0.0.1.invalid:0")


def test_tokens_and_certificates_over_tls(secrets, planted, tmp_path):
    access = [*tls(secrets), "--tokens", secrets / "tokens", "--client-ca", secrets / "ca.crt"]
    with Server(*access) as server:
        remote = ["--server", server.address, "--tls-ca", secrets / "ca.crt"]
        ensig(
            "signature",
            *planted,
            "--runs",
            2,
            *remote,
            "--token-file",
            secrets / "token",
            "--out",
            tmp_path,
        )
        assert len(printed("studies", "list", *remote, *tls(secrets, "first"))) == 1
        assert "bearer token" in ensig("studies", "list", *remote, status=1).stderr
        ensig("studies", "list", *remote, *tls(secrets, "second"), status=1)
        ensig("studies", "list", *remote[:2], "--token-file", secrets / "token", status=1)
        trust = {"tls_ca": secrets / "ca.crt"}
        with Client(server.address, token="c" * 32, **trust) as client, refused("UNAUTHENTICATED"):
            list(client.studies())
        with Client(
            server.address, tls_cert=secrets / "first.crt", tls_key=secrets / "first.key", **trust
        ) as client:
            assert len(list(client.studies())) == 1
            with refused("INVALID_ARGUMENT"):
                client.predict(tmp_path / "model.ensig", ["GATTACAGATTACA!"])
        log = server.stop()
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert {"method": "CreateStudy", "caller": "first", "status": "OK"}.items() <= next(
        line for line in lines if line["method"] == "CreateStudy"
    ).items()
    assert not re.search("[ACGT]{7}|[abc]{32}", log)


def test_each_caller_sees_only_its_own(api, secrets, planted, model, genome):
    offers = ["--model", f"shared={model}", "--genome", f"g={genome.path}"]
    with serving("--tokens", secrets / "tokens", *offers) as address:
        first, second = (Client(address, token=token) for token in TOKENS.values())
        results = first.signature(planted[0], request_id="same", **SMALL)
        theirs, upload = second.study(results.study.id), first.share(planted[0])
        raw = second._connection
        for attempt in (
            theirs.wait,
            theirs.cancel,
            theirs.delete,
            lambda: type(results)(raw, theirs.id, []).read("metrics.tsv"),
            lambda: second.predict(results.model(), ["ACGTA"]),
            lambda: second.encode(upload),
            lambda: raw.call(raw.files.DeleteFile, api.DeleteFileRequest(sha256=upload.sha256)),
        ):
            with refused("NOT_FOUND"):
                attempt()
        assert not list(second.studies())
        assert not raw.call(raw.files.ListFiles, api.ListFilesRequest()).files
        assert list(raw.call(raw.models.ListModels, api.ListModelsRequest()).models) == [
            offered("shared")
        ]
        assert len(second.scan(offered("shared"), offered("g"))) > 10_000

        own = second.signature(planted[0], request_id="same", **SMALL)
        own.study.delete()
        raw.call(raw.files.DeleteFile, api.DeleteFileRequest(sha256=upload.sha256))
        assert len(first.predict(results.model(), upload)) == 600


def test_a_proxy_names_the_caller(api, planted):
    with serving("--behind-proxy") as address, Client(address) as client:
        with refused("UNAUTHENTICATED", "x-forwarded-user"):
            list(client.studies())
        for name, count in (("first", 1), ("second", 1), ("first", 2)):
            client._connection.metadata = [("x-forwarded-user", name)]
            client.run("simulate", records=5)
            assert len(list(client.studies())) == count


def test_only_files_under_the_data_root_can_be_named(planted, genome, model, tmp_path):
    (root := tmp_path / "root").mkdir()
    (root / "in.fa").write_bytes(planted[0].read_bytes())
    (outside := tmp_path / "root2.fa").write_text(">a\nACGT\n")
    (root / "inward.fa").symlink_to("in.fa")
    (root / "outward.fa").symlink_to(outside)
    offers = ["--genome", f"g={genome.path}", "--model", f"m={model}"]
    with (
        serving("--data-root", root, "--state", root / "state", *offers) as address,
        Client(address) as client,
    ):
        for name in ("in.fa", "inward.fa", root / "in.fa"):
            assert len(client.encode(server_path(name))) == 600
        upload = f"state/files/{client.share(outside).sha256}"
        for name in (
            "outward.fa",
            "../root2.fa",
            outside,
            "absent",
            upload,
            ".",
            "-",
            f"file://{outside}",
        ):
            with refused("PERMISSION_DENIED", r"data root \(field source.file.path\)"):
                client.encode(server_path(name))
        options = ["--runs", 2, "--out"]
        ensig(
            "signature",
            "server:in.fa",
            "--genome",
            "g",
            "--server",
            address,
            *options,
            tmp_path / "a",
        )
        ensig("signature", root / "in.fa", "--genome", genome.path, *options, tmp_path / "b")
        assert contents(tmp_path / "a")["metrics.tsv"] == contents(tmp_path / "b")["metrics.tsv"]
        assert len(printed("predict", "m", "server:in.fa", "--server", address)) == 600


def test_a_study_does_not_resume_on_a_changed_file(planted, tmp_path):
    (root := tmp_path / "root").mkdir()
    (root / "in.fa").write_bytes(planted[0].read_bytes())
    with (
        Server("--data-root", root, "--state", tmp_path / "state") as server,
        Client(server.address) as client,
    ):
        study = client.submit("signature", server_path("in.fa"), **ENDLESS)
        server.kill()
        (root / "in.fa").write_bytes(planted[2].read_bytes())
        server.start()
        with refused("FAILED_PRECONDITION", "has changed"):
            study.wait()


def test_errors_name_their_field(server, planted):
    with Client(server) as client:
        for options, field in (
            ({"runs": 0}, "spec.runs"),
            ({"width": -1}, "spec.selection.width"),
            ({"ranker": "best"}, "spec.rankers"),
            ({"mutation_rate": 0.1}, "spec.controls.mutation_rate"),
        ):
            with refused("INVALID_ARGUMENT", rf"\(field {field}\)"):
                client.signature(planted[0], **SMALL | options)
        with refused("NOT_FOUND", r"\(field spec.inputs\[0\].file.offered\)"):
            client.signature(offered("absent"), **SMALL)
    assert "field" not in refusal("signature", *planted, "--runs", 0, "--dry-run")


def test_limits_are_refused(api, planted, model):
    limits = [
        "--max-upload",
        "1M",
        "--quota",
        "2M",
        "--max-studies",
        2,
        "--max-calls",
        3,
        "--max-decompressed",
        "8M",
    ]
    with (
        Server(*limits, "--http", "127.0.0.1:0", "--grace", 0) as server,
        Client(server.address) as client,
    ):
        with refused("RESOURCE_EXHAUSTED", "limit of 1048576"):
            client.share(bytes(2 << 20))
        with refused("RESOURCE_EXHAUSTED", "decompresses"):
            client.encode(gzip.compress(b">a\nACGT\n" + b"\n" * (9 << 20)))
        studies = [client.submit("signature", planted[0], **ENDLESS) for _ in range(2)]
        with refused("RESOURCE_EXHAUSTED", "queue is full"):
            client.submit("signature", planted[0], **ENDLESS)
        watchers = [studies[0].events() for _ in range(3)]
        assert [next(watcher).number for watcher in watchers] == [1, 1, 1]
        with refused("RESOURCE_EXHAUSTED", "open calls"):
            list(client.studies())
        watchers.pop().close()
        until(lambda: metric(server, "ensig_open_calls") == 2)
        client.share(bytes(1 << 20))
        with refused("RESOURCE_EXHAUSTED", "quota"):
            client.share(b"x" * (1 << 20))


def test_a_stalled_stream_is_cut(api, genome, model):
    with (
        Server("--stall-timeout", 1, "--http", "127.0.0.1:0") as server,
        Client(server.address) as client,
    ):
        request = api.ExplainRequest(
            model=client.share(model), source={"file": client.share(genome.path.read_bytes() * 30)}
        )
        stream = client._connection.models.Explain(request)
        next(stream)
        until(
            lambda: (
                metric(server, "ensig_requests_total", method="Explain", status="CANCELLED") == 1
            )
        )


def test_health_metrics_and_service_info(api, planted):
    with Server("--http", "127.0.0.1:0", "--organization", "A lab", "--grace", 600) as server:
        assert (
            "cannot listen"
            in ensig(
                "serve", "--listen", "127.0.0.1:0", "--http", server.pages[7:], status=1
            ).stderr
        )
        info = json.loads(page(server, "/service-info"))
        assert {"id", "name", "version"} <= set(info) and set(info["type"]) == {
            "group",
            "artifact",
            "version",
        }
        assert info["organization"]["name"] == "A lab"
        client = Client(server.address, reconnect=0)
        study = client.submit("signature", planted[0], **ENDLESS)
        assert metric(server, "ensig_unfinished_studies") == 1
        assert metric(server, "ensig_request_seconds_count", method="CreateStudy") == 1
        health = api.HealthStub(
            grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)])
        )
        assert health.Check(api.HealthCheckRequest()).status == api.HealthCheckResponse.SERVING
        assert page(server, "/readyz") == "ready\n"

        server.process.terminate()
        until(
            lambda: (
                health.Check(api.HealthCheckRequest()).status == api.HealthCheckResponse.NOT_SERVING
            )
        )
        assert (page(server, "/readyz"), page(server, "/healthz")) == (503, "alive\n")
        with refused("UNAVAILABLE"):
            client.run("simulate")
        study.cancel()
        assert server.process.wait(60) == 0
