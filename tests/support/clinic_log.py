"""The log of a made-up urgent care centre, from a queueing model that shares no code with the simulator.

Staff rotate through the shifts. After each consultation a doctor writes notes, which the log does not show.
"""

import csv
import itertools
import math
from datetime import datetime, timedelta
from random import Random

import simpy

MONDAY = datetime(2026, 1, 5)
NOTES, LABORATORY, BLOODS, DRESSING = 8, 40, 0.3, 0.25  # Minutes, and shares of patients.
MINUTES = {"Triage": 7, "Consultation": 16, "Bloods": 8, "Review": 6, "Dressing": 18}
SHIFTS = {"Nurse": [(8, 16), (8, 16), (14, 23)], "Doctor": [(8, 16), (8, 16), (14, 23), (14, 23)]}
NAMES = {
    "Nurse": [f"{name}, N" for name in ("Adeyemi", "Brook", "Costa", "Dunn", "Evans", "Farah", "Gill")],
    "Doctor": [f"Dr {name}" for name in ("Haas", "Ito", "Jones", "Khan", "Lund", "Moyo", "Nagy", "Okoro")],
}
HOURLY = {hour: 5.2 if hour < 13 else 3.9 for hour in range(8, 20)}  # A third fewer come at weekends.
HEADER = ["Visit No", "Acuity", "Arrived", "Activity", "Staff", "Role", "Started", "Finished"]


def visits(days, seed=0, shifts=SHIFTS):
    """A row under `HEADER` for each activity, with times to the minute."""
    env, random, rows, order = simpy.Environment(), Random(seed), [], itertools.count()
    queues = {role: simpy.PriorityStore(env) for role in shifts}

    def at(minutes):
        return MONDAY + timedelta(minutes=round(minutes))

    def staff(role, name, start, end):
        yield env.timeout(start - env.now)
        while env.now < end - 10:
            with queues[role].get() as wanted:
                yield wanted | env.timeout(end - 10 - env.now)
                if not wanted.triggered:
                    return
            visit, activity, done = wanted.value.item
            began = env.now
            yield env.timeout(MINUTES[activity] * random.lognormvariate(-0.08, 0.4))
            rows.append([*visit, activity, name, role, at(began), at(env.now)])
            done.succeed()
            if activity == "Consultation":
                yield env.timeout(random.gammavariate(4, NOTES / 4))

    def patient(number, time):
        yield env.timeout(time - env.now)
        is_urgent = random.random() < 0.25
        visit = f"V{number:05}", "Urgent" if is_urgent else "Standard", at(time)

        def have(activity, role):
            done = env.event()
            queues[role].put(simpy.PriorityItem((not is_urgent, next(order)), (visit, activity, done)))
            return done

        yield have("Triage", "Nurse")
        yield have("Consultation", "Doctor")
        if (luck := random.random()) < BLOODS:
            yield have("Bloods", "Nurse")
            yield env.timeout(LABORATORY * random.uniform(0.75, 1.25))
            yield have("Review", "Doctor")
        elif luck < BLOODS + DRESSING:
            yield have("Dressing", "Nurse")

    numbers = itertools.count(1)
    for day in range(days):
        for role, own in shifts.items():
            for name, (start, end) in zip(random.sample(NAMES[role], len(own)), own, strict=True):
                env.process(staff(role, name, (day * 24 + start) * 60, (day * 24 + end) * 60))
        for hour, rate in HOURLY.items():
            time = 0.0
            while (time := time + random.expovariate(rate * (2 / 3 if day % 7 > 4 else 1))) < 1:
                env.process(patient(next(numbers), math.floor((day * 24 + hour + time) * 60)))
    env.run()
    return sorted(rows, key=lambda row: row[6])


def write(path, rows, header=HEADER, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    return path
