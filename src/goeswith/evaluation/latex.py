"""A report's table as LaTeX, for the booktabs package."""

import re

from goeswith.system.terminal import Grid, plain

WORDS = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "±": r"$\pm$",
}  # fmt: skip


def as_latex(title: str, grid: Grid) -> str:
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in grid)
    opening = [f"% {plain(title)}", rf"\begin{{tabular}}{{{'l' * len(grid[0])}}}", r"\toprule"]
    return "\n".join([*opening, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def _cell(text: str) -> str:
    escaped = re.sub(r"[\\~^<>\[±&%$#_{}]", lambda m: WORDS.get(m[0], f"\\{m[0]}"), plain(text))
    escaped = re.sub(r"^-(?=\d)", "$-$", escaped)
    return rf"\textbf{{{escaped[:-2]}}}" if text.endswith(" *") else escaped
