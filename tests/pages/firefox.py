"""The installed Firefox, driven through Marionette, its own protocol. Playwright needs a patched build."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

from pages.driving import wait_for

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self._reply()
        self.call("WebDriver:NewSession")

    def call(self, command, **parameters):
        message = json.dumps([0, 0, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._reply()
        assert not error, error
        return result

    def _reply(self):
        length = b"".join(iter(lambda: self.stream.read(1).strip(b":"), b""))
        return json.loads(self.stream.read(int(length)))

    def _element(self, selector):
        [reference] = self.call("WebDriver:FindElement", using="css selector", value=selector)[
            "value"
        ].values()
        return reference

    def text(self, selector):
        return self.call("WebDriver:GetElementText", id=self._element(selector))["value"]

    def click(self, selector):
        self.call("WebDriver:ElementClick", id=self._element(selector))

    def press(self, key, after_ms):
        steps = [{"type": "pause", "duration": after_ms}]
        steps += [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.call("WebDriver:PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])


@contextmanager
def firefox(profile, downloads):
    """One sitting, which ends with the browser quit."""
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,  # with no proxy, it then reaches no other computer
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
    }
    profile.mkdir(exist_ok=True)
    lines = (f"user_pref({json.dumps(key)}, {json.dumps(value)});" for key, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    port_file = profile / "MarionetteActivePort"
    port_file.unlink(missing_ok=True)
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: port_file.exists() and port_file.read_text(), timeout_s=180)
            with socket.create_connection(("127.0.0.1", int(port_file.read_text())), 180) as connection:
                browser = Firefox(connection)
                yield browser
                browser.call("Marionette:Quit", flags=["eForceQuit"])
            process.wait(120)
        finally:
            process.kill()
