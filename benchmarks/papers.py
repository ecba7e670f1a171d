"""Regenerate the papers' tables: python benchmarks/papers.py DATA RUNS [JOB...]

DATA holds the folders `mango` and `fashionvc`. Every finished run is kept under RUNS, so the same
command resumes, within a run too. A JOB such as `mango/mgcm/*` picks some of the runs, `--again`
repeats them, and `--list` shows which are left. At the end, or at once with `--tables`, the runs
that have finished go into docs/results/papers.json and docs/papers.md.
"""

import argparse
import logging
from fnmatch import fnmatch
from pathlib import Path

from paper_jobs import jobs
from paper_tables import write_tables

from goeswith.evaluation.runs import RECORD


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("jobs", nargs="*", default=["*"])
    for flag in ("--again", "--list", "--tables"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_intermixed_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("goeswith").setLevel(logging.INFO)
    chosen = {job.name: job for name in arguments.jobs for job in jobs() if fnmatch(job.name, name)}
    left = [n for n in chosen if arguments.again or not (arguments.runs / n / RECORD).exists()]
    if arguments.list:
        print("\n".join(left))
        return
    for name in [] if arguments.tables else left:
        run = chosen[name].run(arguments.data)
        run.save(arguments.runs / name)
        print(f"{name}: validation {run.validation}, {run.seconds} s", flush=True)
    write_tables(arguments.data, arguments.runs)


if __name__ == "__main__":
    main()
