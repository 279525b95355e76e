"""A whole `where` process beside a process that only imports pgmpy's inference.

python benchmarks/cold_start.py
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

COMMANDS = {
    "where": [Path(sys.executable).with_name("scenegraph-search"), "where", "paper", "mug"],
    "import pgmpy.inference": [sys.executable, "-c", "import pgmpy.inference"],
}
times = {name: [] for name in COMMANDS}
for _ in range(9):
    for name, command in COMMANDS.items():
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times[name].append(time.perf_counter() - began)
ours, theirs = map(median, times.values())
print(f"where {ours:.2f} s, import pgmpy.inference {theirs:.2f} s: ratio {ours / theirs:.2f}")
