"""Runs a provider with no network and no credentials. It is only ever asked to plan, and is never configured."""

import subprocess
from pathlib import Path

import grpc

from . import wire
from .schema import Value

# The same public constant for every provider; it only tells a plugin that it was not started by hand.
MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
TIMEOUT_SECONDS = 15


class CrashedError(Exception):
    """The provider died or hung, as it does when a plan reads its settings."""


class Plugin:
    """One provider process, started again after each crash."""

    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary = binary
        self.scratch = scratch
        self.running: tuple[subprocess.Popen[bytes], grpc.Channel, str] | None = None

    def start(self) -> tuple[subprocess.Popen[bytes], grpc.Channel, str]:
        environment = {
            "PATH": "/usr/bin:/bin",
            "TMPDIR": str(self.scratch),
            "TF_PLUGIN_MAGIC_COOKIE": MAGIC_COOKIE,
            "PLUGIN_PROTOCOL_VERSIONS": "5,6",
            "TF_LOG_SDK": "off",
            "TF_LOG_PROVIDER": "off",
            "GOGC": "800",
            "GOMEMLIMIT": "3GiB",
        }
        command = ["unshare", "--map-root-user", "--net", str(self.binary)]
        log = self.scratch / "stderr"
        with log.open("wb") as stderr:
            process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=stderr)
        assert process.stdout is not None
        match process.stdout.readline().decode().split("|"):
            case [_, "5" | "6" as protocol, "unix", socket, *_]:
                limits = [("grpc.max_send_message_length", -1), ("grpc.max_receive_message_length", -1)]
                channel = grpc.insecure_channel(f"unix:{socket}", options=limits)
                return process, channel, f"/tfplugin{protocol}.Provider/{wire.METHOD}"
            case _:
                process.kill()
                raise SystemExit(f"the provider did not start: {log.read_text(errors='replace').strip()}")

    def stop(self) -> None:
        if self.running is not None:
            process, channel, _ = self.running
            channel.close()
            process.kill()
            process.communicate()
            self.running = None

    def plan(self, type_name: str, prior: Value, proposed: Value, config: Value) -> wire.Reply:
        self.running = self.running or self.start()
        _, channel, method = self.running
        call: grpc.UnaryUnaryMultiCallable[bytes, wire.Reply] = channel.unary_unary(method, None, wire.decode)
        try:
            return call(wire.encode(type_name, prior, proposed, config), timeout=TIMEOUT_SECONDS)
        except grpc.RpcError as error:
            self.stop()
            raise CrashedError from error
