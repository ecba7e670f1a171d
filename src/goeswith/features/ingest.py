"""Bring a catalogue's photos into the cache, doing only the work that is not there yet."""

import json
from collections.abc import Callable, Iterator
from itertools import chain

import polars as pl

from goeswith.errors import PhotoError
from goeswith.features.extract import Encoded, Job, digest_of, extract
from goeswith.features.fetch import Downloader, read_file
from goeswith.features.photos import UPLOADED, PhotoOptions, Photos, cache_blobs
from goeswith.features.workers import Results, extract_all
from goeswith.system.progress import track
from goeswith.system.web import is_url

BATCH = 16


def ingest(
    items: pl.DataFrame, photos: Photos, options: PhotoOptions
) -> tuple[pl.DataFrame, list[str]]:
    """The items with `_photo`, the digest of each one's photo, and the problems met.

    Items that have a digest already keep it, and only get their features made if need be.
    """
    pairs = items.select("_photo", "slot").iter_rows()
    keys = [digest and photos.description_key(digest, slot) for digest, slot in pairs]
    absent = photos.absent(list(filter(None, keys)))
    wanted = zip(keys, items["image"].is_not_null(), strict=True)
    if not (rows := [n for n, (key, has) in enumerate(wanted) if (key in absent if key else has)]):
        return items, []
    todo = items.select("image", "slot", "_photo").with_row_index("_row")[rows]
    run = _Run(photos, options.refresh)
    batches = run.batches(todo)
    if all(digest in photos.held for digest in todo["_photo"]):
        for work in batches:  # someone's uploads, which stay out of the cache
            results = extract(list(work.values()), photos.encoder, "cpu", Downloader())
            run.keep(work, results, photos.held.update)
    elif first := next(batches, None):  # a run with nothing to encode starts no workers
        done = extract_all(chain([first], batches), photos.encoder, options.device, options.ray)
        for work, results in done:
            run.keep(work, results, cache_blobs().put)
    digests = items["_photo"].clone().scatter(rows, [run.digests.get(row) for row in rows])
    problems = [
        f"{items['id'][row]}: the photo {items['image'][row]} is broken: {error}"
        for row, error in sorted(run.errors.items())
    ]
    return items.with_columns(digests), problems


def _entries(photos: Photos, jobs: list[Job], results: Results) -> dict[str, bytes]:
    entries = {}
    for job, result in zip(jobs, results, strict=True):
        if isinstance(result, Encoded):
            entries[result.digest] = result.thumbnail
            entries[photos.feature_key(result.digest, result.slot)] = result.features
            for slot, description in result.descriptions.items():
                entries[photos.description_key(result.digest, slot)] = description.to_bytes()
            if job.url:
                entries[link_key(job.url)] = result.digest.encode()
                entries[conditions_key(job.url)] = json.dumps(result.conditions).encode()
    return entries


def link_key(url: str) -> str:
    return f"link/{digest_of(url.encode())}"


def conditions_key(url: str) -> str:
    return f"{link_key(url)}/conditions"


class _Run:
    def __init__(self, photos: Photos, refresh: bool) -> None:
        self.photos, self.refresh = photos, refresh
        self.digests: dict[int, str] = {}
        self.errors: dict[int, PhotoError] = {}

    def batches(self, todo: pl.DataFrame) -> Iterator[dict[int, Job]]:
        total = -(-todo.height // BATCH)
        for part in track(todo.iter_slices(BATCH), "Reading photos", total):
            if work := self._work(part):
                yield work

    def keep(
        self, work: dict[int, Job], results: Results, put: Callable[[dict[str, bytes]], None]
    ) -> None:
        put(_entries(self.photos, list(work.values()), results))
        for row, result in zip(work, results, strict=True):
            if isinstance(result, Encoded):
                self.digests[row] = result.digest
            else:
                self.errors[row] = result

    def _work(self, part: pl.DataFrame) -> dict[int, Job]:
        """Note the photos whose features are known, and give a job for each of the others."""
        urls = [] if self.refresh else [s for s in part["image"] if s and is_url(s)]
        links = self.photos.get([link_key(url) for url in urls])
        uploaded = part["image"].str.extract(UPLOADED)
        gone = self.photos.absent(uploaded.drop_nulls().to_list())
        part = part.with_columns(pl.coalesce("_photo", uploaded.replace(list(gone), None)))
        jobs = {}
        for row, source, slot, digest in part.iter_rows():
            try:
                if digest or not source or is_url(source):
                    known = digest or links.get(link_key(source), b"").decode()
                    jobs[row] = Job(slot, url=source if is_url(source or "") else "", digest=known)
                else:
                    data = read_file(source)
                    jobs[row] = Job(slot, data=data, digest=digest_of(data))
            except PhotoError as error:
                self.errors[row] = error
        keys = {row: self.photos.description_key(job.digest, job.slot) for row, job in jobs.items()}
        absent = self.photos.absent(list(keys.values()))
        self.digests |= {row: jobs[row].digest for row, key in keys.items() if key not in absent}
        jobs = {row: job for row, job in jobs.items() if keys[row] in absent}
        thumbnails = self.photos.thumbnails([job.digest for job in jobs.values()])
        return {
            row: Job(job.slot, thumbnail, digest=job.digest) if thumbnail else job
            for (row, job), thumbnail in zip(jobs.items(), thumbnails, strict=True)
        }
