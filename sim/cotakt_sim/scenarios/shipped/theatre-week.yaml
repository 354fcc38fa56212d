# A made-up surgical unit, whose three theatres take two specialities' lists and emergencies. A patient keeps a bed
# throughout, and stays in the theatre until a recovery bay is free. Each place on the rota is one simulated person.
# Copy it and make it your own. Lengths of time are written as 15 min or 1 h 30 min.
name: Theatre week
days: 7
scale: 1  # multiplies the teams, the resources, the materials and the arrivals

site:  # as in a problem file
  startTime: 2027-02-01 07:00
  timeZone: Europe/London
  objective: {tardiness: 1, flowTime: 0.1}  # the cost of a second late, and of a second in the unit
  deadlineConfidence: 0.9  # so that plans say how sure each due time and deadline is
  shiftPatterns:
    - id: list
      shifts: [{days: &weekdays [Mon, Tue, Wed, Thu, Fri], start: 07:30, end: 18:00, breaks: [{start: 12:45, end: 13:15}]}]
    - id: early
      shifts: [{days: *weekdays, start: 07:00, end: 19:00}]
    - id: on-call
      shifts: [{days: [Mon, Tue, Wed, Thu, Fri, Sat, Sun], start: 09:00, end: 23:00}]
  materials:
    - {id: sterile-tray, stock: 5}

teams:
  - {id: general-surgeon, each: {kind: HUMAN, skills: [general], shiftPattern: list}}
  - {id: orthopaedic-surgeon, each: {kind: HUMAN, skills: [orthopaedic], shiftPattern: list}}
  - id: registrar
    each: {kind: HUMAN, skills: [general], shiftPattern: list}
    people: {experience: 15}  # repetitions of each type so far
  - {id: duty-surgeon, each: {kind: HUMAN, skills: [general, orthopaedic], shiftPattern: on-call}}
  - {id: anaesthetist, count: 2, each: {kind: HUMAN, skills: [anaesthesia], shiftPattern: list}}
  - {id: duty-anaesthetist, each: {kind: HUMAN, skills: [anaesthesia], shiftPattern: on-call}}
  - {id: nurse, each: {kind: HUMAN, skills: [nursing], shiftPattern: early}}
  - {id: duty-nurse, each: {kind: HUMAN, skills: [nursing, theatre-support], shiftPattern: on-call}}
  - {id: assistant, each: {kind: HUMAN, skills: [theatre-support], shiftPattern: early}}
  - {id: theatre, count: 3, each: {kind: EQUIPMENT, skills: [theatre], changeover: 10 min}}  # for other equipment
  - {id: recovery-bay, count: 3, each: {kind: EQUIPMENT, skills: [recovery]}}
  - {id: bed, count: 9, each: {kind: EQUIPMENT, skills: [bed]}}
  - id: steriliser
    count: 2
    each: {kind: EQUIPMENT, skills: [sterilising]}
    robots: {breakdownInterval: 72 h, repair: 2 h}

people:  # the truth, which the planner has to find out
  experience: 500
  coverAfter: 2 h  # an absent person's place is filled

jobs:
  - id: hernia
    notice: 12 h
    arrivals:
      - {start: 07:00, count: 2, exact: true, days: *weekdays}
      - {start: 11:30, count: 3, exact: true, days: *weekdays}
    holds: &stay
      - {id: bed, skill: bed, first: admit, last: discharge}
      - {id: theatre, skill: theatre, first: prepare, last: clean}
      - {id: bay, skill: recovery, first: hand-over, last: recover}
    steps:
      - &admit {id: admit, spread: 0.2, modes: [{duration: 15 min, crew: [{skill: nursing}]}]}
      - &prepare {id: prepare, modes: [{duration: 12 min, crew: [{skill: theatre-support}], consumes: {sterile-tray: 1}}]}
      - id: operate
        type: repair-hernia
        spread: 0.2
        modes: [{duration: 50 min, crew: &general [{hold: theatre}, {skill: general}, {skill: anaesthesia}]}]
      - &hand-over {id: hand-over, modes: [{duration: 8 min, crew: [{skill: anaesthesia}]}]}
      - &clean {id: clean, modes: [{duration: 12 min, crew: [{skill: theatre-support}]}]}
      - &sterilise {id: sterilise, modes: [{duration: 1 h, crew: [{skill: sterilising}], produces: {sterile-tray: 1}}]}
      - &recover {id: recover, after: [hand-over], spread: 0.3, modes: [{duration: 1 h, crew: [{hold: bay}]}]}
      - &home {id: discharge, due: 7 h 30 min, spread: 0.2, modes: &leave [{duration: 12 min, crew: [{skill: nursing}]}]}
  - id: gallbladder
    notice: 12 h
    arrivals: [{start: 07:00, count: 2, exact: true, days: *weekdays}]
    holds: *stay
    steps:
      - *admit
      - *prepare
      - {id: operate, type: remove-gallbladder, spread: 0.25, modes: [{duration: 1 h 20 min, crew: *general}]}
      - *hand-over
      - *clean
      - *sterilise
      - *recover
      - {id: discharge, due: 9 h, deadline: 13 h, spread: 0.2, modes: *leave}  # or else they stay the night
  - id: knee
    notice: 12 h
    arrivals:
      - {start: 07:00, count: 2, exact: true, days: *weekdays}
      - {start: 11:30, count: 1, exact: true, days: *weekdays}
    holds: *stay
    steps:
      - *admit
      - *prepare
      - id: operate
        type: repair-knee
        spread: 0.2
        modes: [{duration: 1 h 10 min, crew: &orthopaedic [{hold: theatre}, {skill: orthopaedic}, {skill: anaesthesia}]}]
      - *hand-over
      - *clean
      - *sterilise
      - *recover
      - *home
  - id: appendix
    weight: 5
    arrivals: [{start: 09:00, end: 18:00, count: 1.2}]
    holds: *stay
    steps:
      - *admit
      - *prepare
      - id: operate
        type: remove-appendix
        due: 2 h 30 min
        deadline: 4 h
        spread: 0.3
        modes: [{duration: 1 h, crew: *general}]
      - *hand-over
      - *clean
      - *sterilise
      - *recover
      - &to-ward {id: discharge, spread: 0.2, modes: *leave}
  - id: fracture
    weight: 3
    arrivals: [{start: 09:00, end: 16:00, count: 0.8}]
    holds: *stay
    steps:
      - *admit
      - *prepare
      - {id: operate, type: fix-fracture, due: 4 h, deadline: 6 h, spread: 0.3, modes: [{duration: 1 h 15 min, crew: *orthopaedic}]}
      - *hand-over
      - *clean
      - *sterilise
      - *recover
      - *to-ward
