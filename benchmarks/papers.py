"""Regenerate the papers' tables: python benchmarks/papers.py DATA RUNS [JOB...]

DATA holds the folders `mango` and `fashionvc`. Every finished run is kept under RUNS, so the same
command resumes, within a run too. A JOB such as `mango/mgcm/*` picks some of the runs, `--again`
repeats them, and `--list` shows which are left. Once all have finished, they go into
docs/results/papers.json and docs/papers.md.
"""

import argparse
import logging
from fnmatch import fnmatch
from pathlib import Path

from paper_jobs import Job, jobs
from paper_tables import write_tables

from goeswith.evaluation.runs import RECORD


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("jobs", nargs="*", default=["*"])
    for flag in ("--again", "--list"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_intermixed_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("goeswith").setLevel(logging.INFO)

    def finished(job: Job) -> bool:
        return (arguments.runs / job.name / RECORD).exists()

    chosen = (job for job in jobs() if any(fnmatch(job.name, name) for name in arguments.jobs))
    left = [job for job in chosen if arguments.again or not finished(job)]
    if arguments.list:
        print("\n".join(job.name for job in left))
        return
    for job in left:
        run = job.run(arguments.data)
        run.save(arguments.runs / job.name)
        print(f"{job.name}: validation {run.validation}, {run.seconds} s", flush=True)
    if all(map(finished, jobs())):
        write_tables(arguments.data, arguments.runs)


if __name__ == "__main__":
    main()
