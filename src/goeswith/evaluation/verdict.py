"""Say who won and how sure that is, and what each metric means."""

from goeswith.evaluation.metrics import Figure
from goeswith.evaluation.result import Result

DECIDING = ("fair_auc", "published_fitb", "compatibility", "auc", "mrr", "fitb")  # the first shared
MEANINGS = {
    "auc": "how often the true partner beats a random one, as in the papers",
    "mrr": "the mean of 1 / the true partner's rank among ten, as in the papers",
    "fair_auc": "how often it beats another test pair's answer, so that popularity gains nothing",
    "recall": "how often it is among the best few of the whole catalogue",
    "fitb": "how often it is picked from four test answers, given the rest of its outfit",
    "echo": "how many of a strongly coloured query's best three repeat its colour",
    "published_fitb": "how often the set's own fill-in-the-blank questions are answered right",
    "compatibility": "how often the set's real outfits score above its made-up ones",
}


def deciding_metric(results: list[Result]) -> str | None:
    return next((m for m in DECIDING if all(m in result.figures for result in results)), None)


def ranked(results: list[Result], metric: str) -> list[Result]:
    return sorted(results, key=lambda result: -result.estimates[metric].mean)


def verdict(results: list[Result]) -> str:
    """A lone model is held against the blind baselines."""
    models = [result for result in results if not result.blind]
    field = models if len(models) > 1 else results
    if not models or not (metric := deciding_metric(field)):
        return "No two models have a metric in common." if models else "No model was marked."
    leader, *rest = ranked(field, metric)
    gaps = {result.label: leader.minus(result)[metric] for result in rest}
    level = [label for label, gap in gaps.items() if not gap.is_sure]
    opening = f"{leader.label} leads on {metric}, with {leader.figures[metric].value:.3f}"
    closest = rest[0].label if not level else level[0]
    margin = f"Its lead over {closest} is {interval(gaps[closest])}."
    if level:
        return f"{opening}, but cannot be told apart from {', '.join(level)}. {margin}"
    return f"{opening}, and its lead is beyond the noise. {margin}"


def interval(gap: Figure) -> str:
    return f"{gap.value:.3f} (95% interval {gap.low:.3f} to {gap.high:.3f})"


def meaning(metric: str) -> str:
    return MEANINGS[metric.partition("@")[0]]
