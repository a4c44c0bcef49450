#!/usr/bin/python3
"""Measure ombra beside its peers and its targets, and print Markdown tables.

Every ratio is of figures from this one run. The status is 1 if a figure could not be measured or two pictures
disagree; a missed target only shows in its table.
"""
import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import costs
import features
import files
import limits
import scaling
import versus
from harness import Bench, Failure, run

TABLES = {table.__name__: table for table in (
    versus.yardstick, versus.character, versus.memory, scaling.threads, scaling.tenfold, scaling.large_models,
    costs.casters, costs.lighting, files.png, files.sequence, files.compare, files.f3d,
    features.features, features.awkward, features.readers, features.tools, limits.limits)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES, metavar="NAME", help=", ".join(TABLES))
    parser.add_argument("--seed", type=int, default=1, help="tune on 1, and report on one that you have not run")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest counts")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where `make bench` put the programs")
    parser.add_argument("--corpus", type=Path, help="a folder of public models: adds the staircase, and f3d's inputs")
    parser.add_argument("--mesa", type=Path, help="Mesa's prefix (default: install it in the build with micromamba)")
    parser.add_argument("--odiff", type=Path, help="odiff's native program (default: install it in the build with npm)")
    parser.add_argument("--keep", type=Path, help="leave the scenes and pictures in this folder")
    return parser.parse_args()


def print_table(bench: Bench, name: str) -> bool:
    start, measured = time.perf_counter(), True
    print(f"\n### {name}\n\n{' '.join(str(TABLES[name].__doc__).split())}\n")
    try:
        for index, row in enumerate(TABLES[name](bench)):
            print("|", " | ".join(row), "|", flush=True)
            if index == 0:
                print("|" + " --- |" * len(row))
    except (Failure, FileNotFoundError) as failure:
        print(f"\nFAILED: {failure}", flush=True)
        measured = False
    print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    return measured


def main() -> None:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.build.resolve(), folder, args.seed, args.rounds, args.corpus, args.mesa, args.odiff)
        machine = json.loads(run(bench.ombra, "info", "--json"))
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "Unnamed processor")
        print(f"{processor}, {machine['threads']} threads, {machine['isa']}; seed {args.seed}, best of {args.rounds}.")
        measured = [print_table(bench, name) for name in args.only]
    sys.exit(0 if all(measured) else 1)


if __name__ == "__main__":
    main()
