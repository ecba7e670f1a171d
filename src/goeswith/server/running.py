"""Listen, say where, and serve until stopped."""

import io
import logging
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import uvicorn

from goeswith.errors import GoeswithError
from goeswith.server import pairing, workers
from goeswith.server.app import create_app
from goeswith.server.caching import PERSONAL
from goeswith.server.devices import CODE_SECONDS
from goeswith.server.first_run import FirstRun
from goeswith.server.policy import Policy
from goeswith.server.syncing import Schedule, ages
from goeswith.stylist import Stylist, overview
from goeswith.stylist.starting import is_store
from goeswith.stylist.view import public_columns
from goeswith.system.threads import prepare_to_serve


class _Impersonal(logging.Filter):
    """A line would tie a visitor's events, or their cart, to their address."""

    def filter(self, record: logging.LogRecord) -> bool:
        return not PERSONAL.search(record.getMessage())


ACCESS_LOG = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "filters": {"no events": {"()": _Impersonal}},
    "loggers": {
        "uvicorn.access": {
            "handlers": ["stderr"],
            "filters": ["no events"],
            "level": "INFO",
            "propagate": False,
        },
        "uvicorn.error": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
    },
}


def run(
    folder: Path, policy: Policy, port: int, say: Callable[[str], None], encoder: str | None
) -> None:
    """Serve a store, or a folder in which the studio is to make one."""
    prepare_to_serve()
    with ExitStack() as running, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            _app(folder, policy, running, encoder),
            factory=policy.workers > 1,
            workers=policy.workers,
            log_config=ACCESS_LOG,
            access_log=policy.access_log,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,  # longer than proxies keep one, or they reuse it as it closes
            timeout_graceful_shutdown=10,
            timeout_worker_healthcheck=30,  # a worker answers only once it has imported everything
        )
        listener = _listen(policy, port)
        serve = workers.supervise if policy.workers > 1 else _serve
        serve(config, listener, lambda: _announce(listener, policy, say))


def _serve(config: uvicorn.Config, listener: socket.socket, ready: Callable[[], None]) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            ready()

    Server(config).run([listener])


def _app(folder: Path, policy: Policy, running: ExitStack, encoder: str | None) -> Any:
    """The app, or what makes it in each worker. Syncs start here, and so in no worker."""
    if not is_store(folder):
        return FirstRun(folder, policy, encoder)
    stylist = Stylist.load(folder)
    public_columns(stylist, policy.public_columns)  # to refuse a wrong one before any worker starts
    if policy.sync_seconds:
        overview.check_can_sync(stylist)
        schedule = policy.shared(Schedule, stylist.folder)
        running.enter_context(schedule.running(policy.sync_seconds, ages(stylist)[0]))
    return (
        workers.app_factory(folder, policy) if policy.workers > 1 else create_app(stylist, policy)
    )


def _listen(policy: Policy, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in policy.host else socket.AF_INET
    try:
        listener = socket.create_server((policy.host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise GoeswithError(
            f"Cannot listen on {policy.host}:{port} ({error}): try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(listener: socket.socket, policy: Policy, say: Callable[[str], None]) -> None:
    host = f"[{policy.host}]" if listener.family == socket.AF_INET6 else policy.host
    if policy.phone and host == "0.0.0.0":  # noqa: S104
        host = "127.0.0.1"  # where this machine's browser needs no token
    address = f"http://{host}:{listener.getsockname()[1]}"
    say(f"Studio: {address}  API docs: {address}/docs  (Ctrl+C stops it)")
    if policy.token_is_ours:
        say(f"Token for writes: {policy.token}  (only if a page or a program asks for it)")
    if policy.phone:
        _offer_pairing(policy, listener.getsockname()[1], say)


def _offer_pairing(policy: Policy, port: int, say: Callable[[str], None]) -> None:
    if not (addresses := pairing.phone_addresses(policy, port)):
        say("This computer is on no network, so no phone can reach it.")
        return
    code, drawing = policy.devices.new_code(), io.StringIO()
    pairing.qr_code(addresses[0], code).terminal(drawing, compact=True)
    for line in drawing.getvalue().splitlines():
        say(line)
    say(f"To pair a phone, scan this within {CODE_SECONDS // 60} minutes. It works once.")
    say(f"Or open {addresses[0]} on the phone, and type {code}")
    if not policy.hosts:
        say("The connection is not encrypted: use it only on a network that you trust.")
