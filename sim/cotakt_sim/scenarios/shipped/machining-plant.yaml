# A made-up machine shop on two shifts. Operators tend machines that are held from load to unload, a change of
# product needs a setter, and the evening lorry does not wait.
# Copy it and make it your own. Lengths of time are written as 15 min or 1 h 30 min.
name: Machining plant
days: 5
scale: 1  # multiplies the teams, the resources, the materials and the arrivals

site:  # as in a problem file
  startTime: 2027-03-01 06:00
  timeZone: Europe/Berlin
  objective: {tardiness: 1, flowTime: 0.1}  # the cost of a second late, and of a second in the shop
  deadlineConfidence: 0.9  # so that plans say how sure each due time and deadline is
  shiftPatterns:
    - id: early
      shifts:
        - {days: &weekdays [Mon, Tue, Wed, Thu, Fri], start: 06:00, end: 14:15, breaks: [{start: 10:00, end: 10:30}]}
        - {days: [Sat], start: 06:00, end: 12:00}  # to finish the week's orders
    - id: late
      shifts: [{days: *weekdays, start: 14:00, end: 22:15, breaks: [{start: 18:00, end: 18:30}]}]
    - id: day
      shifts: [{days: *weekdays, start: 09:30, end: 18:00, breaks: [{start: 13:00, end: 13:30}]}]
  resources:
    - {id: fixture, capacity: 3}
    - {id: measuring-machine, capacity: 1}
  materials:
    - id: casting
      stock: 10
      deliveries: [{time: 2027-03-02 09:00, amount: 14}, {time: 2027-03-04 05:00, amount: 60}]

teams:
  - {id: early-setter, each: {kind: HUMAN, skills: &all [setting, tending, bench, gauging], shiftPattern: early}}
  - {id: late-setter, each: {kind: HUMAN, skills: *all, shiftPattern: late}}
  - {id: early-operator, count: 2, each: {kind: HUMAN, skills: [tending, bench], shiftPattern: early}}
  - {id: late-operator, each: {kind: HUMAN, skills: [tending, bench, gauging], shiftPattern: late}}
  - id: trainee
    each: {kind: HUMAN, skills: [tending, bench], shiftPattern: late}
    people: {experience: 5}  # repetitions of each type so far
  - {id: inspector, each: {kind: HUMAN, skills: [gauging, bench], shiftPattern: day}}
  - {id: lathe, count: 3, each: {kind: EQUIPMENT, skills: [turning], changeover: 20 min, setter: setting}}
  - {id: mill, count: 2, each: {kind: EQUIPMENT, skills: [milling], changeover: 25 min, setter: setting}}
  - {id: five-axis, each: {kind: EQUIPMENT, skills: [milling, five-axis], changeover: 25 min, setter: setting}}

people:  # the truth, which the planner has to find out
  experience: 300
  coverAfter: 2 h  # an absent person's place is filled
equipment: {noise: 0.03, breakdownInterval: 120 h, repair: 1 h}

jobs:
  - id: shaft  # for the next day
    rush: 0.1
    arrivals:
      - {start: 06:00, count: 3, days: [Mon]}  # ordered over the weekend
      - {start: 07:00, end: 17:00, count: 10, days: [Mon, Tue, Wed, Thu]}
      - {start: 07:00, end: 11:00, count: 3, days: [Fri]}
    holds: &lathe [{id: lathe, skill: turning, first: load, last: unload}]
    steps:
      - {id: load, type: turn-shaft, modes: &at-lathe [{duration: 10 min, crew: [{hold: lathe}, {skill: tending}]}]}
      - {id: turn, type: turn-shaft, modes: [{duration: 1 h 10 min, crew: [{hold: lathe}]}]}
      - {id: unload, type: turn-shaft, modes: *at-lathe}
      - &deburr {id: deburr, pausable: true, spread: 0.15, modes: [{duration: 25 min, crew: [{skill: bench}]}]}
      - id: gauge
        due: 24 h
        rework: 0.05
        modes: &measured [{duration: 15 min, crew: [{skill: gauging}], resources: {measuring-machine: 1}}]
  - id: housing  # called off the evening before, for the evening lorry
    weight: 2
    notice: 12 h
    arrivals: [{start: 06:00, count: 5, exact: true, days: *weekdays}]
    holds:
      - {id: fixture, resource: fixture, first: load-lathe, last: unload}
      - {id: lathe, skill: turning, first: load-lathe, last: load-mill, until: START}  # no room to put it down
      - {id: mill, skill: milling, first: load-mill, last: unload}
    steps:
      - id: load-lathe
        type: turn-housing
        modes: [{duration: 12 min, crew: [{hold: lathe}, {skill: tending}], consumes: {casting: 1}}]
      - {id: turn, type: turn-housing, modes: [{duration: 50 min, crew: [{hold: lathe}]}]}
      - {id: load-mill, type: mill-housing, modes: &at-mill [{duration: 12 min, crew: [{hold: mill}, {skill: tending}]}]}
      - {id: mill, type: mill-housing, modes: [{duration: 1 h 10 min, crew: [{hold: mill}]}]}
      - {id: unload, type: mill-housing, modes: *at-mill}
      - *deburr
      - {id: gauge, due: 12 h, deadline: 15 h, rework: 0.05, modes: *measured}
  - id: manifold
    weight: 2
    rush: 0.1
    arrivals: [{start: 06:00, end: 12:00, count: 3, days: *weekdays}]
    holds: [{id: mill, skill: five-axis, first: load, last: unload}]
    steps:
      - {id: load, type: mill-manifold, modes: *at-mill}
      - {id: mill, type: mill-manifold, modes: [{duration: 1 h 20 min, crew: [{hold: mill}]}]}
      - {id: unload, type: mill-manifold, modes: *at-mill}
      - *deburr
      - {id: leak-test, due: 10 h, rework: 0.08, spread: 0.15, modes: [{duration: 30 min, crew: [{skill: bench}]}]}
  - id: spare  # a customer's line is down
    weight: 5
    arrivals: [{start: 07:00, end: 16:00, count: 1.2, days: *weekdays}]
    holds: *lathe
    steps:
      - {id: load, type: turn-spare, modes: *at-lathe}
      - {id: turn, type: turn-spare, spread: 0.3, modes: [{duration: 45 min, crew: [{hold: lathe}]}]}
      - {id: unload, type: turn-spare, modes: *at-lathe}
      - {id: gauge, due: 3 h, deadline: 5 h, modes: *measured}
  - id: bracket  # work for other firms, which can be turned down
    skipCost: 14400  # as much as four hours late
    arrivals: [{start: 06:00, end: 13:00, count: 5, days: *weekdays}]
    holds: [{id: mill, skill: milling, first: load, last: unload}]
    steps:
      - {id: load, type: mill-bracket, modes: *at-mill}
      - {id: mill, type: mill-bracket, modes: [{duration: 1 h, crew: [{hold: mill}]}]}
      - {id: unload, type: mill-bracket, due: 9 h, modes: *at-mill}
