"""Chromium and Firefox behind one small interface, with their background networking off."""

import contextlib
import json
import os
import shutil
import subprocess
from itertools import count

import pytest
from helpers import eventually
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

ODD_ID, ODD_TITLE = (
    "007:é/x",
    "<script>window.ran = 1</script> <img src=x onerror=window.ran=1> skirt",
)
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # so that it can reach nothing but an address that a test gives
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
}


def located(variable, *names):
    path = next(filter(None, map(shutil.which, [os.environ.get(variable, ""), *names])), None)
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{names[0]} is not on PATH; {variable} can name it")
    return path


@contextlib.contextmanager
def chromium():
    path = located("CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@contextlib.contextmanager
def watched_page(browser):
    """A page that throws nothing, runs no item's text and asks no other machine."""
    page, errors, urls = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    assert page.evaluate("window.ran") is None
    page.close()
    assert errors == []
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in urls)


class ChromiumTab:
    def __init__(self, browser):
        self._page, self.console, self.errors = browser.new_page(ignore_https_errors=True), [], []
        self._page.on("console", lambda message: self.console.append(message.text))
        self._page.on("pageerror", lambda error: self.errors.append(error.message))
        self.open, self.run, self.close = self._page.goto, self._page.evaluate, self._page.close
        self.back = self._page.go_back

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})


class Firefox:
    """Over WebDriver BiDi, since Playwright drives only its own build of Firefox."""

    def __init__(self, socket):
        self._socket, self._numbers, self.logged = socket, count(1), []
        self.call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self.call("session.subscribe", events=["log.entryAdded"])

    def call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(120))).get("id") != number:
            self.logged.append(message["params"])
        assert message["type"] == "success", message
        return message["result"]


@contextlib.contextmanager
def firefox(profile):
    lines = [f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [located("FIREFOX", "firefox-esr", "firefox"), "--headless", "--no-remote"]
    command += ["--profile", profile, "--remote-debugging-port", "0", "about:blank"]
    with (profile / "log").open("w") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, env=os.environ | {"HOME": profile}
        )
    try:
        said = eventually(lambda: (profile / "log").read_text().partition("listening on ")[2], 90)
        with connect(f"{said.split()[0]}/session", proxy=None, ping_interval=None) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait()


class FirefoxTab:
    def __init__(self, browser):
        self._call, self._logged = browser.call, browser.logged
        self._logged.clear()
        self._user = self._call("browser.createUserContext")
        self._tab = self._call("browsingContext.create", type="tab", **self._user)["context"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def back(self):
        self._call("browsingContext.traverseHistory", context=self._tab, delta=-1)

    def run(self, expression):
        # Not through `eval`, which some releases of Firefox hold to the page's security policy.
        where = {"target": {"context": self._tab}, "awaitPromise": True}
        block, as_json = f"{{ {expression} }}", "value => JSON.stringify(value ?? null)"
        done = self._call("script.evaluate", expression=block, resultOwnership="root", **where)
        assert done["type"] == "success", done
        done = self._call(
            "script.callFunction", functionDeclaration=as_json, arguments=[done["result"]], **where
        )
        return json.loads(done["result"]["value"])

    def resize(self, width, height):
        viewport = {"width": width, "height": height}
        self._call("browsingContext.setViewport", context=self._tab, viewport=viewport)

    def close(self):
        self._call("browser.removeUserContext", **self._user)

    @property
    def console(self):
        return [entry["text"] for entry in self._logged if entry["type"] == "console"]

    @property
    def errors(self):
        thrown = [e for e in self._logged if e["type"] == "javascript" and e["level"] == "error"]
        return [entry["text"] for entry in thrown if "Cross-Origin" not in entry["text"]]
