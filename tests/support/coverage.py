#!/usr/bin/env python3
"""Prints the line coverage of src/ from the gcov data below a folder, and fails below 95%.

A line counts as run if any of the objects that hold it ran it: a header's users, or a kernel's variants.
"""
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

TARGET_PERCENT = 95


def main() -> int:
    files: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    notes = [str(path) for path in Path(sys.argv[1]).rglob("*.gcno")]
    output = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True).stdout
    for report in output.splitlines():
        for file in json.loads(report)["files"]:
            for line in file["lines"] if file["file"].startswith("src/") else []:
                files[file["file"]][line["line_number"]] |= line["count"] > 0
    missed = {name: sorted(number for number, run in lines.items() if not run) for name, lines in files.items()}
    print("The files with the most lines that never ran:")
    for name in sorted(missed, key=lambda name: -len(missed[name]))[:20]:
        print(f"{100 - 100 * len(missed[name]) / len(files[name]):5.1f}%  {name}:", *missed[name][:20],
              "..." if missed[name][20:] else "")
    total = sum(map(len, files.values()))
    percent = 100 - 100 * sum(map(len, missed.values())) / total
    print(f"{percent:.1f}% of the {total} lines of src/ ran; the target is {TARGET_PERCENT}%")
    return 0 if percent >= TARGET_PERCENT else 1


if __name__ == "__main__":
    sys.exit(main())
