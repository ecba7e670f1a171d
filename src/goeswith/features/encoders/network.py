"""Run an ONNX graph: on several cores for a lone photo, and on one for each photo of many."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from threading import Lock
from typing import Any

from numpy.typing import NDArray

from goeswith.system.files import cache_folder, write_file
from goeswith.system.threads import cores

MAX_THREADS = 4
_SINGLE_THREADED = ContextVar("single_threaded", default=False)


class Network:
    """`graph` gives its file, and may write it first. The threads do not change its results."""

    def __init__(self, graph: Callable[[], Path]) -> None:
        self._graph, self._sessions, self._opening = graph, dict[int, Any](), Lock()

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        threads = 1 if _SINGLE_THREADED.get() else min(cores(), MAX_THREADS)
        with self._opening:
            if threads not in self._sessions:
                self._sessions[threads] = _session(self._graph(), threads)
        return self._sessions[threads].run(None, inputs)


def cached_graph(name: str, build: Callable[[], bytes]) -> Path:
    """A graph's file in the cache, which is written if it is not there."""
    path = cache_folder() / f"{name}.onnx"
    if not path.exists():
        from filelock import FileLock

        with FileLock(path.with_suffix(".lock")):  # so that only one worker builds it
            if not path.exists():
                write_file(path, build())
    return path


@contextmanager
def single_threaded() -> Iterator[None]:
    """For a thread that works beside others: a photo a core is quicker than cores sharing each."""
    token = _SINGLE_THREADED.set(True)
    try:
        yield
    finally:
        _SINGLE_THREADED.reset(token)


def _session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
