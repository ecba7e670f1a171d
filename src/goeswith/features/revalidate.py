"""Ask whether photos have changed at their links, downloading only those that have."""

import json
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from goeswith.errors import PhotoError
from goeswith.features.blobs import chunks
from goeswith.features.extract import digest_of
from goeswith.features.fetch import CONNECTIONS, Downloader
from goeswith.features.ingest import conditions_key, link_key
from goeswith.features.photos import cache_blobs


def current_digests(urls: Collection[str]) -> dict[str, str]:
    """The digest of the photo that each link leads to now, where that can be told."""
    cache, downloader, digests = cache_blobs(), Downloader(), dict[str, str]()

    def check(url: str, known: bytes | None, conditions: bytes | None) -> dict[str, bytes]:
        """What the cache should now hold for the link, if that is news."""
        headers = json.loads(conditions) if known and conditions else None
        if headers == {}:  # its server cannot say, and a download at every sync is too much
            return {}
        try:
            data = downloader.get(url, headers)
        except PhotoError:
            return {}
        if not data:
            return {}
        asking = json.dumps(downloader.conditions.pop(url))
        return {link_key(url): digest_of(data).encode(), conditions_key(url): asking.encode()}

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for chunk in chunks(sorted(urls)):
            keys = [link_key(url) for url in chunk]
            held = cache.get([*keys, *map(conditions_key, chunk)])
            conditions = [held.get(conditions_key(url)) for url in chunk]
            checks = pool.map(check, chunk, map(held.get, keys), conditions)
            cache.put(news := {key: value for found in checks for key, value in found.items()})
            held |= news
            digests |= {u: held[k].decode() for u, k in zip(chunk, keys, strict=True) if k in held}
    return digests
