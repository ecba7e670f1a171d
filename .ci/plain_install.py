"""Do the main job with a plain install, in a new folder: python .ci/plain_install.py FOLDER"""

import json
import os
import subprocess
import sys
from importlib import metadata, util
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

MOST_MB = 700
GOESWITH = [sys.executable, "-m", "goeswith"]


def goeswith(*arguments):
    return subprocess.run([*GOESWITH, *arguments], stdout=subprocess.PIPE, check=True).stdout


def megabytes():
    ours = (d for d in metadata.distributions() if d.name not in ("pip", "setuptools"))
    return sum(file.locate().stat().st_size for d in ours for file in d.files) / 1e6


def main(folder):
    folder.mkdir()
    os.chdir(folder)
    os.environ["GOESWITH_CACHE"] = str(Path("cache").resolve())
    assert not any(map(util.find_spec, ("torch", "transformers", "matplotlib")))
    size = megabytes()
    assert size < MOST_MB, f"A plain install takes {size:.0f} MB."

    top = json.loads(goeswith("demo", "--no-serve", "--out", "shop", "--json"))["item"]
    goeswith("sketch", "shop/store", top, "--out", "sketch.png")
    goeswith("update", "shop/store", "shop/items.csv")
    goeswith("export", "shop/store", "--out", "looks.csv")
    assert top in Path("looks.csv").read_text()
    goeswith("evaluate", "shop", "--model", "mgcm-plus", "--model", "pop")

    serve = [*GOESWITH, "serve", "shop/store", "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if line.startswith("Studio:")).split()[1]
            with build_opener(ProxyHandler({})).open(f"{address}/v1/match?item={top}") as answer:
                assert json.load(answer)["matches"]
        finally:
            server.terminate()

    for heavy in (["--model", "mgcm"], ["--device", "cuda", "--model", "ibr"]):
        refused = subprocess.run(
            [*GOESWITH, "train", "shop", "--out", "x", *heavy],
            capture_output=True,
            text=True,
            check=False,
        )
        assert "'torch' extra" in refused.stderr, refused.stderr
    print(f"A plain install of {size:.0f} MB does the main job.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
