from types import SimpleNamespace

from goeswith.system import progress


def test_a_log_gets_a_line_now_and_then_and_a_watcher_every_step(monkeypatch, capsys):
    clock, seen = SimpleNamespace(now=0), []
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    for _ in progress.track(range(25), "Reading", 25):
        clock.now += 1
    with progress.watched(lambda *step: seen.append(step)):
        for _ in progress.track("ab", "Placing", 2):
            clock.now += 60
    assert capsys.readouterr().err.splitlines() == [f"Reading: {n} of 25" for n in (2, 12, 22)]
    assert seen == [("Placing", 0, 2), ("Placing", 1, 2)]
