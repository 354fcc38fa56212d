"""Checks the messages of a simulated day against the JSON schemas of VDA 5050, which are not in this project.

    python -m tests.scheduler.bridge.schemas FOLDER

FOLDER has a folder for each version, such as `2.1.0/order.schema`. The exit status is 1 if a message fails.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from jsonschema.validators import validator_for

from tests.scheduler.bridge.wards import Ward


def messages_of_a_day():
    """Each has temporary nodes, updates, a cancellation, a charge and the end of one."""
    for name in ("tug-1", "tug-2", "tug-3"):
        ward = Ward(name, stations={"lab": {"theta": 1.57, "parameters": {"height": "0.4"}}})
        vehicle = ward.vehicles[name]
        vehicle.charge, vehicle.position["y"] = 17, vehicle.position["y"] + 0.5
        ward.deliver("a", "ward-b", "lab")
        ward.finish()
        ward.deliver("b")
        ward.until(lambda vehicle=vehicle: "RUNNING" in vehicle.actions.values())
        ward.report(task_cancelled={"task": "b-pick"})
        ward.report(task_cancelled={"task": "b-drop"})
        ward.run(30)
        yield from vehicle.received
        yield from (("state", each) for each in ward.states)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, counts, faults = parser.parse_args().folder, Counter(), 0
    for topic, message in messages_of_a_day():
        text = (folder / message["version"] / f"{topic}.schema").read_text()
        schema = json.loads(re.sub(r",(\s*[}\]])", r"\1", text))  # One of 3.0.0 has a comma too many.
        for error in validator_for(schema)(schema).iter_errors(message):
            faults += 1
            print(f"{message['version']} {topic} {error.json_path}: {error.message}")
        kinds = [each["actionType"] for each in message.get("actions", ())]
        counts[" ".join([message["version"], topic, *kinds])] += 1
    print(*(f"{count:4} {name}" for name, count in sorted(counts.items())), f"{faults} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
