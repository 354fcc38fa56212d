# A made-up small emergency department. Each place on the rota is one simulated person, every day.
# Copy it and make it your own. Lengths of time are written as 15 min or 1 h 30 min.
name: Emergency department
days: 12
scale: 1  # multiplies the teams, the resources and the arrivals

site:  # as in a problem file
  startTime: 2027-02-01 07:00
  timeZone: Europe/London
  objective: {tardiness: 1, flowTime: 0.1}  # the cost of a second past a target, and of a second's stay
  deadlineConfidence: 0.9  # so that plans say how sure each due time is
  shiftPatterns:
    - id: day
      shifts: [{days: &all [Mon, Tue, Wed, Thu, Fri, Sat, Sun], start: 07:00, end: 19:30, breaks: [{start: 13:00, end: 13:30}]}]
    - id: middle
      shifts: [{days: *all, start: 11:00, end: 23:00, breaks: [{start: 17:00, end: 17:30}]}]
    - id: night
      shifts: [{days: *all, start: 19:00, end: 07:30, breaks: [{start: 03:00, end: 03:30}]}]
  locations:  # metres
    - {id: triage, x: 0, y: 0}
    - {id: minors, x: 25, y: 15}
    - {id: majors, x: 40, y: -10}
    - {id: resus, x: 15, y: -25}
  resources:
    - {id: procedure-room, capacity: 1}

teams:
  - {id: day-doctor, each: {kind: HUMAN, skills: [doctor, clinician], shiftPattern: day, speed: 1.3}}
  - {id: night-doctor, each: {kind: HUMAN, skills: [doctor, clinician], shiftPattern: night, speed: 1.3}}
  - id: junior-doctor
    each: {kind: HUMAN, skills: [doctor, clinician], shiftPattern: middle, speed: 1.3}
    people: {experience: 10}  # new to the rotation
  - {id: practitioner, each: {kind: HUMAN, skills: [clinician, nurse], shiftPattern: middle, speed: 1.3}}
  - {id: day-nurse, each: {kind: HUMAN, skills: [nurse], shiftPattern: day, speed: 1.3}}
  - id: new-nurse
    each: {kind: HUMAN, skills: [nurse], shiftPattern: middle, speed: 1.3}
    people: {experience: 10}
  - {id: night-nurse, each: {kind: HUMAN, skills: [nurse], shiftPattern: night, speed: 1.3}}

people:  # the truth, which the planner has to find out
  experience: 500
  coverAfter: 1 h  # an absent person's place is filled

jobs:
  - id: critical
    weight: 10
    locations: [resus]
    arrivals: [{start: 00:00, end: 24:00, count: 2}]
    steps:
      - {id: resuscitate, due: 50 min, spread: 0.3, modes: [{duration: 40 min, crew: [{skill: doctor}, {skill: nurse}]}]}
      - {id: admit, due: 2 h, spread: 0.3, modes: [{duration: 15 min, crew: [{skill: nurse}]}]}
  - id: major
    weight: 3
    locations: [majors]
    arrivals:
      - {start: 00:00, end: 09:00, count: 2.5}
      - {start: 09:00, end: 21:00, count: 11}
      - {start: 21:00, end: 24:00, count: 1.5}
    steps:
      - &triage {id: triage, location: triage, due: 20 min, spread: 0.2, modes: [{duration: 8 min, crew: [{skill: nurse}]}]}
      - {id: assess, due: 1 h 15 min, spread: 0.3, modes: [{duration: 28 min, crew: [{skill: doctor}]}]}
      - id: take-bloods
        share: 0.8
        rework: 0.05
        spread: 0.2
        thenWait: 45 min  # for the laboratory
        modes: [{duration: 15 min, crew: [{skill: nurse}]}]
      - {id: treat, spread: 0.3, modes: [{duration: 25 min, crew: [{skill: nurse}]}]}
      - {id: review, due: 4 h, spread: 0.3, modes: [{duration: 15 min, crew: [{skill: doctor}]}]}
  - id: minor
    locations: [minors]
    arrivals:
      - {start: 00:00, end: 09:00, count: 2}
      - {start: 09:00, end: 21:00, count: 18}
      - {start: 21:00, end: 24:00, count: 1}
    steps:
      - *triage
      - {id: see-and-treat, due: 2 h, spread: 0.3, modes: [{duration: 22 min, crew: [{skill: clinician}]}]}
      - id: close-wound
        share: 0.35
        due: 4 h
        spread: 0.3
        modes: [{duration: 25 min, crew: [{skill: clinician}], resources: {procedure-room: 1}}]
