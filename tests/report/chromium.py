"""Drives headless Chromium through its DevTools protocol, over a pipe, so that no port is open."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path

PATIENCE = 300  # seconds
OPTIONS = (
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars"),
    *("--no-first-run", "--disable-extensions", "--disable-background-networking", "--disable-component-update"),
    "--no-sandbox",  # it can't start one as root or in a container, and it opens only our own files
    "--host-resolver-rules=MAP * ~NOTFOUND",
)


class Chromium:
    def __init__(self, program, profile):
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *OPTIONS]
        self._process = subprocess.Popen(
            [*command, f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._received, self._count, self._session, self.events = bytearray(), 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self._process.stdin.close()  # it quits when the pipe closes
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._process.stdout.close()

    def _receive(self):
        while (end := self._received.find(0)) < 0:
            assert select.select([self._process.stdout], [], [], PATIENCE)[0], "Chromium doesn't answer"
            data = os.read(self._process.stdout.fileno(), 1 << 20)
            assert data, "Chromium has ended"
            self._received += data
        message = json.loads(self._received[:end])
        del self._received[: end + 1]
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self._count += 1
        request = {"id": self._count, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._count:
            pass
        assert "error" not in message, message
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1200, height=900, script=True, fragment=""):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setScriptExecutionDisabled", value=not script)
        self._load("Page.navigate", url=Path(path).resolve().as_uri() + fragment)

    def reload(self):
        self._load("Page.reload")

    def _load(self, method, **parameters):
        self.events.clear()
        self.call(method, **parameters)
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def back(self):
        painted = "requestAnimationFrame(() => requestAnimationFrame(done))"
        self.value(f"new Promise(done => {{ onpopstate = () => {painted}; history.back(); }})")

    def top(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().top")

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def click(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)}).click()")

    def enter(self, selector, text):
        self.value(
            f"{{ const field = document.querySelector({json.dumps(selector)}); field.value = {json.dumps(text)};"
            "for (const name of ['input', 'change']) field.dispatchEvent(new Event(name, {bubbles: true})); }"
        )

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def pdf(self):
        return base64.b64decode(self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"])

    @property
    def requests(self):
        urls = (event["request"]["url"] for event in self.heard("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

    @property
    def complaints(self):
        """Errors of the script, and breaches of the content security policy."""
        return self.heard("Runtime.exceptionThrown") + self.heard("Log.entryAdded")
