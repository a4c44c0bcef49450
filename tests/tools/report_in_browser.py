#!/usr/bin/env python3
"""Opens the HTML reports of `check` and `compare` in headless Chromium, and uses them as a person would.

Usage: report_in_browser.py [OMBRA [SCREENSHOT_FOLDER]]
Chromium comes from $CHROMIUM or the PATH, and is driven over a pipe by the DevTools protocol.
"""
import base64
import json
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

HOSTILE = '<img src=x onerror="document.title=1">&amp;'
Pixel = tuple[int, int, int, int]


class Browser:
    def __init__(self, profile: Path) -> None:
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                 "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,1100",
                 f"--user-data-dir={profile}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh",
             os.environ.get("CHROMIUM", "chromium"), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread = b""
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended, or is not installed"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while "id" not in (answer := self.receive()):
            self.events.append(answer)
        assert "result" in answer, answer
        return answer["result"]

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, condition: str) -> None:
        self.value(f"""new Promise((done, fail) => {{
            setInterval(() => ({condition}) && done(), 20); setTimeout(fail, 60000); }})""")

    def open(self, page: Path) -> None:
        self.call("Page.navigate", url=page.as_uri())
        self.wait_for("document.querySelector('canvas')")

    def point(self, kind: str, selector: str, across: float = 0.5, **more: Any) -> None:
        box = self.value(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + box["width"] * across,
                  y=box["y"] + box["height"] / 2, **more)

    def click(self, selector: str, across: float = 0.5) -> None:
        for kind in ("mousePressed", "mouseReleased"):
            self.point(kind, selector, across, button="left", clickCount=1)

    def text(self, selector: str) -> list[str]:
        return self.value(f"[...document.querySelectorAll({selector!r})].map(node => node.textContent)")

    def screenshot(self, name: str) -> None:
        if len(sys.argv) > 2:
            Path(sys.argv[2], name).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.wait()


def write_png(path: Path, fill: Pixel, marked: Pixel) -> None:
    """32x16, with one other pixel at (20, 9)."""
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    rows = b"".join(b"\0" + b"".join(bytes(marked if (x, y) == (20, 9) else fill) for x in range(32))
                    for y in range(16))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", 32, 16, 8, 6, 0, 0, 0))
                     + chunk(b"IDAT" + zlib.compress(rows)) + chunk(b"IEND"))


def canvas_red(across: float, offset: int = 0, down: float = 0.5) -> str:
    return f"""(c => c.getContext('2d').getImageData(c.width * {across} + {offset}, c.height * {down}, 1, 1)
               .data[0])(document.querySelector('canvas'))"""


def run_failing(ombra: Path, folder: Path, *arguments: str) -> Path:
    page = folder / f"{arguments[0]}.html"
    run = subprocess.run([ombra, *arguments, "--report", page], cwd=folder, capture_output=True)
    assert run.returncode == 1, run
    return page


def test_viewer(browser: Browser, ombra: Path, folder: Path) -> None:
    for side, red, marked in (("new", 120, (201, 33, 77, 3)), ("old", 100, (10, 20, 30, 255))):
        write_png(folder / side / "a passing one.png", (1, 2, 3, 255), (4, 5, 6, 255))
        write_png(folder / side / f"z{HOSTILE}.png", (red, 90, 160, 255), marked)
    browser.open(run_failing(ombra, folder, "compare", "new", "old"))
    assert browser.text("h2") == [f"failed z{HOSTILE}.png", "passed"]

    assert [browser.value(canvas_red(across)) for across in (0.3, 0.7)] == [100, 120], "the wipe"
    browser.click("input", 0.9)
    assert browser.value(canvas_red(0.7)) == 100, "the slider"
    browser.click("input", 0.5)
    browser.screenshot("wipe.png")

    browser.click("[name=blink]")
    for red in (120, 100, 120):
        browser.wait_for(f"{canvas_red(0.3)} === {red}")

    browser.click("[name='worst pixel']")
    values = "(20, 9)   golden 10 20 30 255   actual 201 33 77 3"
    assert browser.text("output") == [values], "exact bytes, even where alpha is nearly 0"
    browser.click("[name=golden]")
    assert [browser.value(canvas_red(0.5, offset)) for offset in (31, 32)] == [10, 100], "a sharp edge"
    browser.click("[name=wipe]")
    browser.screenshot("zoom.png")

    browser.point("mousePressed", "canvas", button="left", clickCount=1)
    browser.point("mouseMoved", "canvas", 0.8, button="left", buttons=1)
    browser.point("mouseReleased", "canvas", 0.8, button="left", clickCount=1)
    assert browser.text("output") == [values], "a pixel follows the pointer that drags it"
    browser.point("mouseMoved", "canvas")
    assert "golden 100 90 160 255   actual 120 90 160 255" in browser.text("output")[0]


def test_expectations(browser: Browser, ombra: Path, folder: Path) -> None:
    expect = {"pixel": [5, 5], "linear": [9, 9, 9], "why": f"</script>{HOSTILE}"}
    scene = {"output": {"size": [320, 180]}, "objects": {"ring": {"shape": "torus"}},
             "shots": {"wrong": {"expect": [expect]}}}
    (folder / "scenes").mkdir()
    (folder / "scenes/ring.json").write_text(json.dumps(scene))
    browser.open(run_failing(ombra, folder, "check", "scenes", "golden"))
    reasons = browser.text("li")
    assert "pixel (5, 5)" in reasons[0] and reasons[0].endswith(f"</script>{HOSTILE}"), reasons
    assert browser.text("[aria-pressed]") == ["actual"], "with no golden there is nothing to wipe"
    assert browser.value("document.title") == "Failed: scenes"
    browser.screenshot("expect.png")


def check_quiet_and_offline(events: list[dict[str, Any]]) -> None:
    urls = [event["params"]["request"]["url"] for event in events
            if event["method"] == "Network.requestWillBeSent"]
    files = [url.rsplit("/")[-1] for url in urls if not url.startswith("data:")]
    assert files == ["compare.html", "check.html"], files
    errors = [event for event in events if event["method"] == "Runtime.exceptionThrown"
              or event["params"].get("entry", {}).get("level") == "error"]
    assert not errors, errors


def main() -> None:
    ombra = Path(sys.argv[1] if len(sys.argv) > 1 else "build/ombra").resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        browser = Browser(Path(name, "profile"))
        try:
            test_viewer(browser, ombra, Path(name))
            test_expectations(browser, ombra, Path(name))
            check_quiet_and_offline(browser.events)
        finally:
            browser.close()
    print("the reports work in Chromium")


if __name__ == "__main__":
    main()
