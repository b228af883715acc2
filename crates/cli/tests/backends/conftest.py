"""Runs relays, bots and servers in a test's own folder, and ends them with the test."""

import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

TICKLOOM = Path(os.environ["TICKLOOM_BIN"]).resolve()
# Only a failing test waits this long.
PATIENCE = 60


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *command, stdout=None):
        log = self.folder / f"{len(self.processes)}-{Path(command[0]).name}.log"
        environment = {k: v for k, v in os.environ.items() if not k.startswith("TICKLOOM_")}
        with log.open("w") as file:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env=environment,
                stdout=stdout or file,
                stderr=file,
            )
        process.log = log
        self.processes.append(process)
        return process

    def relay(self, *flags):
        flags = ["--json", "--threads", 1, "--metrics", "127.0.0.1:0", *flags]
        return Relay(self.start(TICKLOOM, "relay", *flags, stdout=subprocess.PIPE))

    def bot(self, url, players=2, seconds=1):
        flags = ["--json", "--units", 100, "--players", players, "--seconds", seconds]
        return self.start(TICKLOOM, "bot", url, *flags, stdout=subprocess.PIPE)

    def finish(self, *bots):
        """Waits for bots, which must all end their match in sync."""
        for bot in bots:
            report = json.loads(bot.communicate(timeout=PATIENCE)[0])
            assert bot.returncode == 0 and report["in_sync"], report

    @staticmethod
    def until(is_done):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert time.monotonic() < deadline, "it did not happen in time"
            time.sleep(0.05)

    @staticmethod
    def free_ports(count):
        """For servers that cannot be given port 0."""
        sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        ports = [it.getsockname()[1] for it in sockets]
        for it in sockets:
            it.close()
        return ports

    def await_port(self, port):
        def is_open():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        self.until(is_open)


class Relay:
    def __init__(self, process):
        self.process = process
        self.addresses = json.loads(process.stdout.readline())
        assert "url" in self.addresses, self.addresses
        self.url = self.addresses["url"]

    def get(self, port, path, headers=None):
        connection = http.client.HTTPConnection(self.addresses[port], timeout=PATIENCE)
        connection.request("GET", path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()

    def metric(self, name):
        lines = self.get("metrics", "/metrics")[1].splitlines()
        return next(float(it.split()[1]) for it in lines if it.startswith(f"tickloom_{name} "))

    def is_ready(self):
        return self.get("metrics", "/readyz")[0] == 200

    def log(self):
        return self.process.log.read_text()


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    for process in machine.processes:
        process.kill()
        process.wait()
        print(f"== {process.log.name}\n{process.log.read_text()[-2000:]}")
