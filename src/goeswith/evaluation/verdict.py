"""Say who won and how sure that is, and what each metric means."""

from goeswith.evaluation.metrics import Figure
from goeswith.evaluation.result import Result

DECIDING = ("fair_auc", "published_fitb", "compatibility", "auc", "mrr", "fitb")  # the first shared
MEANINGS = {
    "auc": "how often the true partner beats a random one, as in the papers",
    "mrr": "the mean of 1 / the true partner's rank among ten, as in the papers",
    "fair_auc": "how often it beats another test pair's answer, so that popularity gains nothing",
    "recall": "how often it is among the best few of the whole catalogue",
    "ndcg": "the same, with less credit for a lower place: 1 / log2(1 + rank)",
    "fitb": "how often it is picked from four test answers, given the rest of its outfit",
    "echo": "how many of a strongly coloured query's best three repeat its colour",
    "published_fitb": "how often the set's own fill-in-the-blank questions are answered right",
    "compatibility": "how often the set's real outfits score above its made-up ones",
}
OF_SKETCHES = {
    "kid": "how far the sketches, as a set, are from the true partners; 0 is best",
    "closeness": "a sketch's cosine with its own true partner",
    "variety": "the mean cosine distance between two sketches; 0 if all are the same",
    "kind": "how often a sketch reads as the true partner's kind, such as skirt or jeans",
    "colour": "how often it has the true partner's colour, by name",
    "closeness_gain": "closeness, less its mean with the other queries' partners; 0 if blind",
    "kind_gain": "the same for kind",
    "colour_gain": "the same for colour",
}
MIN_QUERIES = 30  # with fewer, a bootstrap's interval is too narrow


def deciding_metric(results: list[Result]) -> str | None:
    return next((m for m in DECIDING if all(m in result.figures for result in results)), None)


def ranked(results: list[Result], metric: str) -> list[Result]:
    return sorted(results, key=lambda result: -result.estimates[metric].mean)


def verdict(results: list[Result]) -> str:
    """There is a winner only on enough queries, and surely ahead of every blind baseline."""
    models = [result for result in results if not result.blind]
    if not models or not (metric := deciding_metric(models)):
        return "No two models have a metric in common." if models else "No model was marked."
    leader = ranked(models, metric)[0]
    field = [result for result in results if metric in result.figures and result is not leader]
    rest, value = ranked(field, metric), f"{leader.figures[metric].value:.3f}"
    if (queries := leader.marks.filter(metric=metric)["query"].n_unique()) < MIN_QUERIES:
        return (
            f"There is no winner: {metric} rests on {queries} queries, and a verdict needs "
            f"{MIN_QUERIES}. Give more outfits, or test on them all with --folds 5."
        )
    gaps = {result.label: leader.minus(result)[metric] for result in rest}
    for blind in (result for result in rest if result.blind and gaps[result.label].low <= 0):
        return (
            f"There is no winner: {blind.label} reaches {blind.figures[metric].value:.3f} on "
            f"{metric}, and the best model, {leader.label}, is not surely better with {value}."
        )
    level = [label for label, gap in gaps.items() if not gap.is_sure]
    opening = f"{leader.label} leads on {metric}, with {value}"
    closest = rest[0].label if not level else level[0]
    margin = f"Its lead over {closest} is {interval(gaps[closest])}."
    if level:
        return f"{opening}, but cannot be told apart from {', '.join(level)}. {margin}"
    return f"{opening}, and its lead is beyond the noise. {margin}"


def interval(gap: Figure) -> str:
    return f"{gap.value:.3f} (95% interval {gap.low:.3f} to {gap.high:.3f})"


def meaning(metric: str) -> str:
    return MEANINGS[metric.partition("@")[0]]
