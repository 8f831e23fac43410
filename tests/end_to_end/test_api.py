"""The gRPC API, as a generated client sees it."""

import hashlib

import grpc
import pytest

from .program import printed, read_fasta


class Client:
    def __init__(self, api, address):
        self.api = api
        self.channel = grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)])
        self.files = api.FilesServiceStub(self.channel)
        self.studies = api.StudiesServiceStub(self.channel)
        self.models = api.ModelsServiceStub(self.channel)

    def upload(self, content):
        chunks = (
            self.api.UploadFileRequest(chunk=content[at : at + 50_000])
            for at in range(0, len(content), 50_000)
        )
        return {"name": "upload", "sha256": self.files.UploadFile(chunks).file.sha256}

    def create(self, content, request_id="", **options):
        spec = {
            "analysis": "ANALYSIS_SIGNATURE",
            "inputs": [{"file": self.upload(content)}],
            "controls": {"source": "CONTROL_SOURCE_SHUFFLE"},
        }
        request = self.api.CreateStudyRequest(spec=spec | options, request_id=request_id)
        return self.studies.CreateStudy(request).study

    def watch(self, study, after=0):
        return (
            r.event
            for r in self.studies.WatchStudy(self.api.WatchStudyRequest(id=study.id, after=after))
        )


@pytest.fixture
def client(api, server):
    return Client(api, server)


def code_of(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as raised:
        list(call(*arguments, **options))
    return raised.value.code().name


def test_health_and_reflection(api, client):
    assert (
        api.HealthStub(client.channel).Check(api.HealthCheckRequest()).status
        == api.HealthCheckResponse.SERVING
    )
    request = api.ServerReflectionRequest(list_services="")
    (response,) = api.ServerReflectionStub(client.channel).ServerReflectionInfo(iter([request]))
    assert {"ensig.v1.StudiesService", "ensig.v1.FilesService"} <= {
        service.name for service in response.list_services_response.service
    }


def test_files_are_addressed_by_content(api, client):
    digests = [client.upload(bytes([n]) * 120_000)["sha256"] for n in range(3)]
    assert digests[1] == hashlib.sha256(b"\1" * 120_000).hexdigest()
    assert client.files.GetFile(api.GetFileRequest(sha256=digests[0])).file.bytes == 120_000
    client.files.DeleteFile(api.DeleteFileRequest(sha256=digests[0]))
    listed, token = [], ""
    while not listed or token:
        page = client.files.ListFiles(api.ListFilesRequest(page_size=1, page_token=token))
        listed, token = listed + [file.sha256 for file in page.files], page.next_page_token
    assert [listed.count(digest) for digest in digests] == [0, 1, 1]
    assert code_of(client.files.GetFile, api.GetFileRequest(sha256=digests[0])) == "NOT_FOUND"
    assert (
        code_of(client.files.GetFile, api.GetFileRequest(sha256="../format")) == "INVALID_ARGUMENT"
    )


def test_a_study_streams_its_runs_and_a_watcher_can_resume(api, client, planted):
    study = client.create(planted[0].read_bytes(), "once", runs=6)
    assert client.create(planted[0].read_bytes(), "once", runs=6).id == study.id
    assert code_of(client.create, planted[0].read_bytes(), "once", runs=7) == "ALREADY_EXISTS"
    assert study.spec.rankers == ["forward"] and not study.spec.inputs[0].file.path
    events = list(client.watch(study))
    assert [event.number for event in events] == list(range(1, len(events) + 1))
    runs = [event.run for event in events if event.HasField("run")]
    assert sorted(run.run for run in runs) == [1, 2, 3, 4, 5, 6]
    assert runs[-1].running_auroc == pytest.approx(sum(run.metrics.auroc for run in runs) / 6)
    assert set(runs[-1].running_signature[:2]) == {"GGAA/TTCC", "GTCA/TGAC"}
    assert list(client.watch(study, after=5)) == events[5:]
    download = api.DownloadResultRequest(id=study.id, name="signature.tsv")
    assert b"GGAA/TTCC" in b"".join(r.chunk for r in client.studies.DownloadResult(download))
    download.name = "../study.pb"
    assert code_of(client.studies.DownloadResult, download) == "NOT_FOUND"


def test_a_failing_or_endless_study_harms_no_other(api, client, planted):
    endless = client.create(planted[0].read_bytes(), protocol="PROTOCOL_PUBLISHED", runs=10000)
    failing = client.create(b">protein\nMEEPQ\n")
    small = client.create(planted[0].read_bytes(), runs=3)
    assert list(client.watch(failing))[-1].end.code == grpc.StatusCode.INVALID_ARGUMENT.value[0]
    assert "metrics.tsv" in list(client.watch(small))[-1].end.files
    end = client.studies.CancelStudy(api.CancelStudyRequest(id=endless.id)).study.end
    assert end.code == grpc.StatusCode.CANCELLED.value[0] and not end.files


def test_a_server_reads_no_path(client, planted):
    inputs = [{"file": {"path": bytes(planted[0])}}]
    assert code_of(client.create, b">a\n", inputs=inputs) == "PERMISSION_DENIED"


def test_predict_streams_both_ways(api, client, model, planted):
    rows = [{"id": name, "bases": bases} for name, bases in read_fasta(planted[0])]
    requests = [
        api.PredictRequest(model=client.upload(model.read_bytes()), sequences=rows[:1]),
        api.PredictRequest(sequences=rows[1:]),
    ]
    scores = [row.score for r in client.models.Predict(iter(requests)) for row in r.predictions]
    assert scores == pytest.approx(list(printed("predict", model, planted[0]).score), rel=1e-5)
    requests[1].sequences[3].bases = "PEPTIDE"
    assert code_of(client.models.Predict, iter(requests)) == "INVALID_ARGUMENT"
