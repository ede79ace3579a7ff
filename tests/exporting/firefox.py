"""Headless Firefox, driven over WebDriver BiDi. Playwright drives only its own build of it."""

import base64
import json
import subprocess
import time
from contextlib import closing, contextmanager

from websocket import create_connection

PATIENCE = 90
# With no name look-ups, Firefox cannot call its own services.
_PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}


@contextmanager
def firefox(program, profile):
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    with (profile / "log").open("w") as log:
        process = subprocess.Popen([*command, "--remote-debugging-port=0"], stdout=log, stderr=log)
    try:
        announced = profile / "WebDriverBiDiServer.json"
        wait_until(lambda: announced.exists() and announced.read_text().strip().endswith("}"))
        address = f"ws://127.0.0.1:{json.loads(announced.read_text())['ws_port']}/session"
        with closing(create_connection(address, PATIENCE, suppress_origin=True)) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait(PATIENCE)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "Firefox did not get there in time"
        time.sleep(0.1)


class Tab:
    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self.context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv()))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, path, width):
        size = {"width": width, "height": 900}
        self._send("browsingContext.setViewport", context=self.context, viewport=size)
        url = path.as_uri()
        self._send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        code, target = f"JSON.stringify(({expression}) ?? null)", {"context": self.context}
        reply = self._send("script.evaluate", expression=code, target=target, awaitPromise=False)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def box(self, selector):
        """Scroll an element into view, and give its place in the window."""
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
        return self.evaluate(f"{element}.getBoundingClientRect()")

    def drag(self, selector, by):
        """Press the mouse on an element, move it `by` pixels to the right, and let go."""
        box = self.box(selector)
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        actions = [
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "x": x + by, "y": y, "duration": 100},
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self._send("input.performActions", context=self.context, actions=[mouse])

    def screenshot(self, selector):
        box = self.box(selector)
        clip = {"type": "box", **{name: box[name] for name in ("x", "y", "width", "height")}}
        reply = self._send("browsingContext.captureScreenshot", context=self.context, clip=clip)
        return base64.b64decode(reply["data"])
