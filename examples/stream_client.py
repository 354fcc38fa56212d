"""Sends a JSON problem to `cotakt serve` and prints each better plan's cost as it arrives.

python examples/stream_client.py PROBLEM.json [HOST:PORT]
"""

import sys
from pathlib import Path

from google.protobuf import json_format

from cotakt.client import Client
from cotakt.v1 import Problem, Schedule

problem = json_format.Parse(Path(sys.argv[1]).read_bytes(), Problem())

with Client(*sys.argv[2:]) as client:
    for schedule in client.stream_solve(problem, time_limit=10):
        print(f"{Schedule.Status.Name(schedule.status):<10} cost {schedule.cost:,.0f}")

print(f"Final plan: {len(schedule.assignments)} tasks, {len(schedule.violations)} violations")
