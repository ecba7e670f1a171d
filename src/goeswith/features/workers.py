"""Spread batches of photos over this machine's cores, or over a Ray cluster."""

import importlib.util
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import cv2

from goeswith.errors import GoeswithError, PhotoError, missing_extra
from goeswith.features.encoders.network import single_threaded
from goeswith.features.encoders.registry import load_encoder
from goeswith.features.encoders.spec import EncoderSpec
from goeswith.features.extract import Encoded, Job, extract
from goeswith.features.fetch import Downloader
from goeswith.features.parsing.shipped import trunk_for
from goeswith.system.devices import pick_device
from goeswith.system.threads import cores, one_blas_thread

Work = dict[int, Job]  # by row
Results = list[Encoded | PhotoError]
Submit = Callable[[list[Job]], Future[Results]]


def extract_all(
    batches: Iterable[Work], encoder: EncoderSpec, device: str | None, ray: str | None
) -> Iterator[tuple[Work, Results]]:
    """Each batch's results, in order. Only a few batches are held in memory at a time."""
    pending: deque[tuple[Work, Future[Results]]] = deque()
    with _cluster(ray, encoder) if ray else _threads(encoder, device) as (submit, width):
        for work in batches:
            pending.append((work, submit(list(work.values()))))
            if len(pending) > width + 2:
                first, future = pending.popleft()
                yield first, future.result()
        for work, future in pending:
            yield work, future.result()


@contextmanager
def _threads(encoder: EncoderSpec, device: str | None) -> Iterator[tuple[Submit, int]]:
    pool, downloader = ThreadPoolExecutor(cores()), Downloader()

    def submit(jobs: list[Job]) -> Future[Results]:
        trunk = trunk_for(encoder)
        chosen = "cpu" if trunk == encoder else pick_device(device)
        # Loaded here, so that the threads do not each load them.
        load_encoder(encoder, chosen)
        load_encoder(trunk, "cpu")
        return pool.submit(single_threaded()(extract), jobs, encoder, chosen, downloader)

    try:
        with _one_thread_a_photo():
            yield submit, cores()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str, encoder: EncoderSpec) -> Iterator[tuple[Submit, int]]:
    if not importlib.util.find_spec("ray"):
        raise missing_extra("Working on a Ray cluster", "ray")
    import ray

    ours = not ray.is_initialized()
    try:
        if ours:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise GoeswithError(
            f"Cannot reach Ray at {address} ({error}): check the address."
        ) from None
    resources = ray.cluster_resources()
    # Ray runs a task again when its worker dies.
    task = ray.remote(max_retries=5, num_gpus=0.25 if resources.get("GPU") else 0)(_on_worker)
    try:
        yield lambda jobs: task.remote(jobs, encoder).future(), int(resources.get("CPU", 1))
    finally:
        if ours:
            ray.shutdown()


def _on_worker(jobs: list[Job], encoder: EncoderSpec) -> Results:
    with _one_thread_a_photo(), single_threaded():
        return extract(jobs, encoder, pick_device(), Downloader())


@contextmanager
def _one_thread_a_photo() -> Iterator[None]:
    """Photos are worked on side by side, one a core."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with one_blas_thread():
            yield
    finally:
        cv2.setNumThreads(before)
