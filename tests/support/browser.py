"""Headless Chromium, driven through its DevTools pipe: no port is opened."""

import json
import os
import select
import shutil
import subprocess

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
PATIENCE_SECONDS = 120


class Browser:
    def __init__(self, profile):
        commands_read, self.commands = os.pipe()
        self.replies, replies_write = os.pipe()
        # Chromium wants the pipe on descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM]
            + ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]
            + ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
            + ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--hide-scrollbars"]
            + ["--remote-debugging-pipe", f"--user-data-dir={profile}", "about:blank"],
            stdin=commands_read,
            stdout=replies_write,
        )
        os.close(commands_read)
        os.close(replies_write)
        self.unread, self.events, self.last_id, self.session = b"", [], 0, None

    def __enter__(self):
        try:
            target = self.call("Target.createTarget", url="about:blank")["targetId"]
            attached = self.call("Target.attachToTarget", targetId=target, flatten=True)
            self.session = attached["sessionId"]
            for domain in ("Page", "Runtime", "Log", "Network"):
                self.call(f"{domain}.enable")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        # It exits when its pipe closes.
        os.close(self.commands)
        os.close(self.replies)
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def _receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], PATIENCE_SECONDS)[0], "Chromium hangs"
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium exited"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(message)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params}
        if self.session:
            command["sessionId"] = self.session
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (reply := self._receive()).get("id") != self.last_id:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, page, width=1280, height=800, dark=False):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def heard(self, *methods):
        """The events of these kinds since the page was opened."""
        return [event["params"] for event in self.events if event["method"] in methods]
