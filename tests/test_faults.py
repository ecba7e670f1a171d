"""When the machine fails, the user gets one sentence, and nothing is lost or left behind."""

import os
import resource
import shutil
import signal
import socket
import subprocess
import sys

import pytest
from helpers import GOESWITH, eventually, run

from goeswith import GoeswithError, Stylist
from goeswith.features.encoders.spec import DEFAULT_ENCODER
from goeswith.features.hub import REVISIONS, locate

pytestmark = pytest.mark.slow


def command(*arguments, file_limit=None, **environment):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))

    return subprocess.run(
        [*GOESWITH, *arguments],
        env=os.environ | environment,
        preexec_fn=limit if file_limit else None,
        capture_output=True,
        text=True,
        check=False,
        timeout=600,
    )


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_file_has_the_rights_that_the_umask_gives(rack, tmp_path):
    before = os.umask(0o022)
    try:
        stylist = Stylist.train(rack)
        stylist.save(tmp_path / "store")
        stylist.export(tmp_path / "looks.csv")
    finally:
        os.umask(before)
    assert {path.stat().st_mode & 0o777 for path in files_in(tmp_path)} == {0o644}


@pytest.mark.parametrize("verb", ["update", "train", "csv", "parquet", "jsonl"])
def test_a_full_disk(verb, store, shop, tmp_path):
    arguments = {
        "update": ["update", store, shop / "items.csv"],
        "train": ["train", shop / "items.csv", "--out", tmp_path / "new"],
    }.get(verb, ["export", store, "--out", tmp_path / f"looks.{verb}"])
    before = files_in(tmp_path)
    result = command(*arguments, file_limit=5000)
    assert result.returncode == 1
    assert result.stderr.startswith("error: Cannot")
    assert result.stderr.count("\n") == 1
    assert files_in(tmp_path) == before
    assert not (tmp_path / "new").exists()


# Exports, and is sent a signal as the finished file is about to take its place.
DYING_EXPORT = """
import os, sys
from goeswith.cli.main import run
number = int(sys.argv.pop(1))
sys.addaudithook(lambda event, _: event == "os.rename" and os.kill(os.getpid(), number))
run()
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_export_leaves_nothing_for_long(stop, small_store, tmp_path):
    arguments = ["export", small_store, "--out", tmp_path / "out" / "looks.csv"]
    dying = [sys.executable, "-c", DYING_EXPORT, str(stop.value), *arguments]
    assert subprocess.run(dying, check=False).returncode != 0
    assert len(files_in(tmp_path / "out")) == (stop == signal.SIGKILL)
    assert run(*arguments).code == 0
    assert [path.name for path in files_in(tmp_path / "out")] == ["looks.csv"]


@pytest.mark.parametrize("fault", ["deleted", "emptied"])
def test_lost_edits_are_noticed(fault, small_store, rack):
    stylist, log = Stylist.load(small_store), small_store / "edits.sqlite"
    stylist.edit("jeans", hidden=True)
    log.unlink() if fault == "deleted" else log.write_bytes(b"")
    for verb in (Stylist.load, stylist.save, Stylist.train(rack).save):
        with pytest.raises(GoeswithError, match=r"edits\.sqlite.* is gone"):
            verb(small_store)


def test_a_damaged_store_can_be_trained_again_and_keeps_its_edits(small_store, rack):
    Stylist.load(small_store).edit("jeans", hidden=True)
    (small_store / "goeswith.json").write_text("{")
    Stylist.train(rack).save(small_store)
    assert Stylist.load(small_store).item("jeans")["hidden"]


def test_an_interrupted_demo_can_be_run_again(tmp_path):
    demo = ["demo", "--no-serve", "--out", tmp_path / "demo"]
    with subprocess.Popen([*GOESWITH, *demo]) as first:
        eventually(lambda: any(tmp_path.glob("demo/photos/*")), 60)
        first.kill()
    result = command(*demo)
    assert "drawn by code" in result.stderr
    assert "What goes with" in result.stdout
    assert (tmp_path / "demo" / "sketch.png").exists()


def test_a_title_that_the_terminal_cannot_show(tmp_path):
    (tmp_path / "items.csv").write_text("id,title\nA,红色 shirt\n", encoding="utf-8")
    result = command("items", tmp_path / "items.csv", PYTHONIOENCODING="ascii")
    assert (result.returncode, "\\u7ea2\\u8272 shirt" in result.stdout) == (0, True)


@pytest.mark.parametrize(("scheme", "cause"), [("socks5", "is broken"), ("socks4", "ALL_PROXY")])
def test_a_socks_proxy(scheme, cause, web, stylist, tmp_path):
    (tmp_path / "items.csv").write_text(f"id,title,image\nA,Shirt,{web.url}/a.jpg\n")
    with socket.socket() as proxy:  # ours, and not listening
        proxy.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{proxy.getsockname()[1]}"
        proxies = dict.fromkeys(["ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy"], address)
        train = ["train", tmp_path / "items.csv", "--out", tmp_path / "store"]
        result = command(*train, **proxies, NO_PROXY="", no_proxy="")
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("where", ["folder", "cache"])
def test_a_half_downloaded_model(where, shop, tmp_path):
    name = f"models--{DEFAULT_ENCODER.replace('/', '--')}"
    folder = tmp_path / name / "snapshots" / REVISIONS[DEFAULT_ENCODER]
    shutil.copytree(locate(DEFAULT_ENCODER), folder)
    os.truncate(folder / "model.safetensors", 1_000_000)
    options = ["--encoder", folder] if where == "folder" else []
    offline = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    result = command("train", shop, "--out", tmp_path / "store", *options, **offline)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "model.safetensors" in result.stderr
