"""Follow the README and each guide in an empty folder, running its commands and its Python."""

import contextlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import polars as pl
import pytest
from helpers import GOESWITH, eventually, run

from goeswith.features.encoders.spec import DEFAULT_ENCODER

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guides") / "sample"
    assert run("demo", "--no-serve", "--out", folder).code == 0
    return folder


@pytest.fixture(autouse=True)
def folder(sample, tmp_path, monkeypatch):
    """Each page begins by drawing the sample shop, which is quick if it is already there."""
    shutil.copytree(sample, tmp_path / "sample")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("my_model", None)


def follow(page, address="https://shop.example"):
    """Run the page's blocks in order, and give what each command printed."""
    text = (ROOT / page).read_text("utf-8").replace("https://shop.example", address)
    text = text.replace("~/", "")  # the folder of the test stands for the home folder
    printed, names = {}, {}
    for language, title, code in BLOCK.findall(text):
        if title:
            Path(title).write_text(code)
        elif language == "python":
            exec(code, names)
        elif language == "sh":
            printed |= {line: command(line) for line in code.replace("\\\n", "").splitlines()}
        elif language == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", code, re.MULTILINE):
                printed[line] = command(line)
                # The last digits of a score differ between processors.
                assert not shown or without_scores(shown) == without_scores(printed[line])
        else:
            assert language in ("html", "text"), f"{page} has a block that nothing runs"
    return printed


def without_scores(answer):
    return re.sub(r"-?\d\.\d\d\b", "", answer).split()


def command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "make":  # which would install goeswith, and run these tests
        return subprocess.check_output(["make", "--dry-run", *arguments], cwd=ROOT, text=True)
    if program != "goeswith":
        return subprocess.check_output(line, shell=True, text=True)
    if arguments[0] in ("serve", "studio"):
        return home_page(arguments)
    result = run(*arguments)
    assert result.code == 0, f"{line}\n{result.err}"
    return result.out


def home_page(arguments):
    """Serve on a free port of this machine alone, and with no further download."""
    options = ["--host", "127.0.0.1", "--port", "0"]
    options += ["--encoder", DEFAULT_ENCODER] if arguments[0] == "studio" else []
    log = Path("server.log")
    with log.open("w") as file, contextlib.ExitStack() as stack:
        server = stack.enter_context(
            subprocess.Popen([*GOESWITH, *arguments, *options], stderr=file)
        )
        stack.callback(server.kill)
        url = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()), 60)[0]
        return httpx.get(url, timeout=60, trust_env=False).raise_for_status().text


def test_the_readme():
    demo, test, *_ = follow("README.md").values()
    assert "goeswith demo" in demo
    assert "pytest" in test
    assert Path("ideal.png").exists()


def test_the_shops_guide(shopify, log_in):
    log_in(shopify)
    pl.DataFrame(shopify.export(), infer_schema_length=None).write_csv("products_export.csv")
    lines = [f"{n // 2},{shopify.products[n].variants[0].sku}" for n in range(12)]
    Path("orders_export.csv").write_text("\n".join(["order_id,sku", *lines]))

    printed = follow("docs/shop.md", shopify.url)
    assert "White striped t-shirt" in printed["goeswith page shop TOP-016"]
    assert Path("email.jpg").exists()
    assert any(shopify.links().values())


def test_the_wardrobes_guide():
    printed = follow("docs/wardrobe.md")
    assert "outerwear" in printed["goeswith today trial --temperature 8 --occasion work"]
    assert len(list(Path("my-clothes").iterdir())) == 50


def test_the_researchers_guide():
    *_, last = follow("docs/research.md").values()
    assert "mine" in last
    assert "Cosine" in Path("report.html").read_text("utf-8")
