"""A garage's job cards, from a queueing model that is not the simulator.

Work is taken in the order in which it became ready. Nobody begins any after 17:00, but all finish what they
have in hand.
"""

import heapq
from datetime import timedelta
from random import Random

from tests.support.clinic_log import MONDAY

HEADER = ["Job card", "Task", "Technician", "Started", "Finished"]
MINUTES = {"Book in": 8, "Diagnose": 25, "Repair": 70, "Road test": 15}


def cards(days=56, *, without_parts=0.4, urgent=0.0, seed=0):
    """Those `without_parts` wait 1 to 3 hours before the repair. The `urgent` go first at every step."""
    random, rows, steps = Random(seed), [], list(MINUTES)
    times = [
        day * 1440 + random.triangular(480, 900, 500) for day in range(days) if day % 7 < 5 for _ in range(12)
    ]
    coming = sorted((time, case, 0) for case, time in enumerate(times))
    is_urgent = [random.random() < urgent for _ in times]
    free, waiting = dict.fromkeys(["Al", "Bea", "Cy", "Desk"], 0), {True: [], False: []}
    for now in (day * 1440 + at for day in range(days) if day % 7 < 5 for at in range(480, 1020)):
        while coming and coming[0][0] <= now:
            ready, case, step = heapq.heappop(coming)
            heapq.heappush(waiting[not step], (not is_urgent[case], ready, case, step))
        for name in sorted(free, key=free.get):
            if free[name] <= now and (queue := waiting[name == "Desk"]):
                *_, case, step = heapq.heappop(queue)
                free[name] = end = now + 1 + round(random.gammavariate(3, MINUTES[steps[step]] / 3))
                rows.append(
                    [f"J{case}", steps[step], name, *(MONDAY + timedelta(minutes=t) for t in (now, end))]
                )
                wait = random.uniform(60, 180) * (step == 1 and random.random() < without_parts)
                if step < 3:
                    heapq.heappush(coming, (end + wait, case, step + 1))
    return rows
