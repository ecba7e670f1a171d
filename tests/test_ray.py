import os
import shutil
import signal
import threading

import polars as pl
import ray

from goeswith import Stylist


@ray.remote(num_cpus=1)
def worker_pid():
    import time

    time.sleep(1)  # so that two calls take two workers
    return os.getpid()


def test_a_cluster_gives_the_same_result_even_if_a_worker_dies(catalog, web, tmp_path, monkeypatch):
    for path in catalog["image"]:
        shutil.copy(path, web.folder)
    remote = pl.int_range(pl.len()) % 4 > 0
    items = catalog.with_columns(
        image=pl.when(remote).then(f"{web.url}/" + pl.col("id") + ".jpg").otherwise("image")
    )
    ids = items["id"].to_list()
    alone = Stylist.train(catalog, sketches=False).scores(ids, ids)

    monkeypatch.setenv("GOESWITH_CACHE", str(tmp_path / "cold"))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    cluster = ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        victims = sorted(set(ray.get([worker_pid.remote(), worker_pid.remote()])))
        assert len(victims) == 2
        once = threading.Lock()

        def kill_midway():
            if len(web.requests) > 60 and once.acquire(blocking=False):
                os.kill(victims[0], signal.SIGKILL)

        web.on_request = kill_midway
        spread = Stylist.train(items, sketches=False, ray=cluster.address_info["address"])
    finally:
        ray.shutdown()
    assert once.locked()
    assert spread.problems == []
    assert (spread.scores(ids, ids) == alone).all()
