"""Kills, restarts, full disks and queues."""

import hashlib
import os
import random
import shutil
import signal
import subprocess
import threading
import time

import pytest

from ensig import Client, Error

from .program import Server, command, contents, ensig, printed, refusal, serving, until

KILLS = int(os.environ.get("ENSIG_KILLS", 6))
RUNS = 50 + 4 * KILLS
ENDLESS = {"synthetic": "shuffle", "protocol": "published", "runs": 10000}


@pytest.fixture(scope="module")
def atlas(cell_types, tmp_path_factory):
    """A study's arguments, its results, and a pause in which a share of it gets done."""
    arguments = ["atlas", cell_types, "--synthetic", "shuffle", "--runs", RUNS]
    out = tmp_path_factory.mktemp("whole")
    start = time.monotonic()
    ensig(*arguments, "--out", out)
    return arguments, contents(out), (time.monotonic() - start) / KILLS


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_a_killed_server_loses_nothing(api, atlas, cell_types, tmp_path):
    arguments, expected, pause = atlas
    rng = random.Random(1)
    with Server("--state", tmp_path / "state") as server, Client(server.address) as client:
        remote = command(*arguments, "--server", server.address, "--out", tmp_path / "out")
        process = subprocess.Popen(
            remote, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        study = client.study(process.stderr.readline().split()[-1])
        seen, uploads, studies = [], {}, [study]
        watcher = threading.Thread(target=lambda: seen.extend(study.events()))
        watcher.start()
        for kill in range(KILLS):
            content = rng.randbytes(100_000)
            uploads[client.share(content).sha256] = content
            latest = api.GetStudyRequest(id=studies[-1].id)
            if client._connection.studies.GetStudy(latest).study.HasField("end"):
                studies.append(client.submit("atlas", cell_types, synthetic="shuffle", runs=RUNS))
            time.sleep(rng.uniform(0, pause))
            server.kill()
            if kill % 3 == 0:  # Also while it recovers.
                starting = subprocess.Popen(
                    command("serve", "--listen", server.address, *server.arguments)
                )
                time.sleep(rng.uniform(0, 0.04))
                starting.kill()
                starting.wait()
            server.start()
        assert process.communicate(timeout=600)[0].count("positives against") == 5
        watcher.join()
        assert process.returncode == 0 and contents(tmp_path / "out") == expected
        assert seen == list(study.events())
        resumed = 0
        for study in studies:
            events = list(study.events())
            assert [event.number for event in events] == list(range(1, len(events) + 1))
            runs = [(e.run.contrast, e.run.run) for e in events if e.HasField("run")]
            assert len(runs) == len(set(runs)) == 5 * RUNS
            results = study.wait()
            assert {name: results.read(name) for name in results.files} == expected
            resumed += sum(event.progress.stage == api.STAGE_INGESTION for event in events) - 1
        assert resumed >= KILLS / 3
    stored = contents(tmp_path / "state/files")
    assert all(hashlib.sha256(content).hexdigest() == name for name, content in stored.items())
    assert uploads.items() <= stored.items()


def test_a_killed_command_resumes_when_it_is_repeated(atlas, tmp_path):
    arguments, expected, pause = atlas
    rng = random.Random(2)
    for kill in range(KILLS):
        process = subprocess.Popen(
            command(*arguments, "--out", tmp_path),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        if kill < 2:
            assert any("AUROC" in line for line in process.stderr)
        time.sleep(rng.uniform(0, pause))
        process.send_signal(signal.SIGKILL if kill % 3 else signal.SIGTERM)
        process.communicate()
    assert "resuming with" in ensig(*arguments, "--threads", 1, "--out", tmp_path).stderr
    assert contents(tmp_path) == expected


def test_another_study_does_not_take_up_interrupted_work(atlas, cell_types, tmp_path):
    arguments, expected, _ = atlas
    process = subprocess.Popen(
        command(*arguments, "--seed", 2, "--out", tmp_path), stderr=subprocess.PIPE, text=True
    )
    assert any("AUROC" in line for line in process.stderr)
    process.send_signal(signal.SIGSTOP)
    assert "in use" in ensig(*arguments, "--out", tmp_path, status=1).stderr
    process.kill()
    process.communicate()
    ensig(*arguments, "--out", tmp_path)
    assert contents(tmp_path) == expected


def test_sigterm_lets_short_work_finish_and_suspends_the_rest(atlas, planted, tmp_path):
    arguments, expected, _ = atlas
    with Server("--state", tmp_path / "state", "--grace", 600) as server:
        process = subprocess.Popen(
            command(*arguments, "--server", server.address, "--out", tmp_path / "out"),
            stderr=subprocess.PIPE,
        )
        process.stderr.readline()
        server.process.terminate()
        process.communicate()
        assert server.process.wait(60) == 0 and contents(tmp_path / "out") == expected
    with (
        Server("--state", tmp_path / "state", "--grace", 2) as server,
        Client(server.address, reconnect=0) as client,
    ):
        study = client.submit("signature", planted[0], **ENDLESS)
        server.process.terminate()
        with pytest.raises(Error, match="resumes when it is back.*UNAVAILABLE"):
            study.wait()
        assert server.process.wait(60) == 0
    with serving("--state", tmp_path / "state") as address:
        assert list(printed("studies", "list", "--server", address).state) == [
            "finished",
            "running",
        ]


def test_deleting_frees_the_space_but_not_what_a_study_uses(api, planted, tmp_path):
    with serving("--state", tmp_path) as address, Client(address) as client:
        empty = size_of(tmp_path)
        done = client.signature(planted[0], synthetic="shuffle", runs=200)
        running = client.submit("signature", planted[0], **ENDLESS)
        upload = client.share(planted[0]).sha256
        client._connection.files.DeleteFile(api.DeleteFileRequest(sha256=upload))
        assert (tmp_path / "files" / upload).exists() and size_of(tmp_path) > empty + 5e5
        running.delete()
        done.study.delete()
        assert size_of(tmp_path) <= empty and not contents(tmp_path / "files")


def test_a_folder_with_other_files_is_not_taken_as_state(tmp_path):
    (tmp_path / "files").mkdir()
    (mine := tmp_path / "files/thesis.txt").write_text("mine")
    assert "folder of its own" in refusal("serve", "--listen", "127.0.0.1:0", "--state", tmp_path)
    assert mine.exists()
    (tmp_path / "format").write_text("3\n")
    assert "state format 3" in refusal("serve", "--listen", "127.0.0.1:0", "--state", tmp_path)


def test_state_of_format_1_opens_whole(api, model, tmp_path):
    (tmp_path / "format").write_text("1\n")
    (results := tmp_path / "studies/0abc/results").mkdir(parents=True)
    shutil.copy(model, results)
    end = {"files": ["model.ensig"], "finding": ["Found."]}
    record = api.StudyRecord(study={"id": "0abc", "end": end}, events=[{"number": 1, "end": end}])
    (results.parent / "study.pb").write_bytes(record.SerializeToString())
    (tmp_path / "files").mkdir()
    upload = api.File(sha256=hashlib.sha256(b">a\nGGAATGAC\n").hexdigest())
    (tmp_path / "files" / upload.sha256).write_text(">a\nGGAATGAC\n")
    for _ in range(2):
        with serving("--state", tmp_path) as address, Client(address) as client:
            (study,) = client.studies()
            assert list(study.events()) == list(record.events)
            assert study.wait().read("model.ensig") == model.read_bytes()
            assert list(client.predict(study.wait().model(), upload).status) == ["ok"]


@pytest.fixture
def small_disk(tmp_path):
    """A prefix for commands that gives them a folder of 12 MiB, and that folder."""
    (folder := tmp_path / "disk").mkdir()
    mount = f'mount -t tmpfs -o size=12m none {folder} && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if subprocess.run([*prefix, "true"]).returncode != 0:
        pytest.skip("this user may not mount a small file system")
    return prefix, folder


def test_a_full_disk_fails_the_study_and_damages_nothing(small_disk, planted):
    prefix, folder = small_disk
    endless = command(
        "signature", *planted, "--protocol", "published", "--runs", 10000, "--out", folder / "out"
    )
    local = subprocess.run([*prefix, *endless], capture_output=True, text=True)
    assert local.returncode == 1 and "the disk is full" in local.stderr
    with (
        Server("--state", folder, "--http", "127.0.0.1:0", prefix=prefix) as server,
        Client(server.address) as client,
    ):
        small = {"synthetic": "shuffle", "runs": 2}
        earlier = client.signature(planted[0], **small)
        metrics = earlier.read("metrics.tsv")
        for too_much in (
            lambda: client.signature(planted[0], **ENDLESS),
            lambda: client.run("simulate", records=20000),
            lambda: client.share(bytes(20 << 20)),
        ):
            with pytest.raises(Error, match="the disk is full.*RESOURCE_EXHAUSTED"):
                too_much()
        assert (
            earlier.read("metrics.tsv")
            == metrics
            == client.signature(planted[0], **small).read("metrics.tsv")
        )

        health = command("health", "--http", server.pages.removeprefix("http://"))
        filler = f"/proc/{server.process.pid}/root{folder}/filler"
        subprocess.run(["dd", "if=/dev/zero", f"of={filler}"], capture_output=True)
        assert subprocess.run(health).returncode == 1
        earlier.study.delete()
        os.remove(filler)
        until(lambda: subprocess.run(health).returncode == 0)


def test_studies_queue_for_memory_and_small_ones_pass(api, planted):
    with serving("--memory", "600M", "--threads", 1) as address, Client(address) as client:
        first, second = (client.submit("signature", planted[0], **ENDLESS) for _ in range(2))
        progress = {study: study.events() for study in (first, second)}

        def is_queued(study):
            return next(
                not e.HasField("run")
                for e in progress[study]
                if e.HasField("run") or e.progress.stage == api.STAGE_QUEUED
            )

        waiting, running = sorted(progress, key=is_queued, reverse=True)
        small = client.signature(planted[0], synthetic="shuffle", runs=2)
        assert list(client.predict(small.model(), ["GGAATGAC"]).status) == ["ok"]
        waiting_so_far = client.submit("signature", planted[0], **ENDLESS)
        progress[waiting_so_far] = waiting_so_far.events()
        assert is_queued(waiting_so_far)
        running.cancel()
        assert not is_queued(waiting)
