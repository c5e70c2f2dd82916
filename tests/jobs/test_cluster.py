"""A scheduler and two workers, each a process that may touch only loopback."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from maianet import InputError, MaianetError
from maianet.cli import main
from maianet.jobs import workers
from maianet.jobs.folder import FolderJob
from tests.folders import PLAIN, contents, fuse_all, make_pairs

NODE = """
import asyncio, sys

def only_loopback(event, arguments):
    if event in ("socket.bind", "socket.connect") and arguments[1][0] != "127.0.0.1":
        raise RuntimeError(f"{event} to {arguments[1]}")

sys.addaudithook(only_loopback)
from distributed import Scheduler, Worker

async def serve(scheduler=None):
    quiet = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    node = Worker(scheduler, nthreads=1, **quiet) if scheduler else Scheduler(port=0, **quiet)
    async with node:
        print(node.address, flush=True)
        await node.finished()

asyncio.run(serve(*sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, nodes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        command = [sys.executable, "-c", NODE, *arguments]
        nodes.append(subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, text=True))
        return nodes[-1]

    try:
        address = start().stdout.readline().strip()
        pair = [start(address), start(address)]
        assert all(worker.stdout.readline() for worker in pair)
        yield address, nodes
    finally:
        for node in nodes:
            node.kill()
            node.communicate()


def test_a_cluster_gives_the_same_results_also_when_a_worker_dies(cluster, tmp_path, monkeypatch):
    address, (scheduler, doomed, _) = cluster
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere
    folders = make_pairs(Path(), range(40), (48, 64))
    fuse_all(folders, Path("here"))

    def scores(*options):
        with pytest.raises(SystemExit, match="0"):
            main(["evaluate", "ir", "vi", "here", "--json", "scores.json", *options])
        return json.loads(Path("scores.json").read_text())

    assert fuse_all(folders, Path("two"), scheduler=address) == [True] * 40
    assert scores("--scheduler", address) == scores()

    outcomes = FolderJob(*folders, Path("one"), PLAIN, scheduler=address).run()
    next(outcomes)
    doomed.kill()
    assert len(list(Path("one").glob("*.png"))) < 40
    assert [type(outcome) for outcome in outcomes] == [bool] * 39
    assert contents(Path("one")) == contents(Path("two")) == contents(Path("here"))
    assert scores("--scheduler", address) == scores()

    monkeypatch.setattr(workers, "CONNECT_SECONDS", 1)
    outcomes = FolderJob(*folders, Path("none"), PLAIN, scheduler=address).run()
    next(outcomes)
    scheduler.kill()
    with pytest.raises(MaianetError, match="the cluster failed"):
        list(outcomes)


def test_a_missing_scheduler_is_one_clear_error(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            list(workers.run_each(abs, [1], address))
