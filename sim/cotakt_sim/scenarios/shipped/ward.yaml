# A made-up ward by day, where robots fetch from the pharmacy and carry to the laboratory.
# Each place on the rota is one simulated person, every day.
# Copy it and make it your own. Lengths of time are written as 15 min or 1 h 30 min.
name: Ward with delivery robots
days: 12
scale: 1  # multiplies the teams, the resources and the arrivals

site:  # as in a problem file
  startTime: 2027-02-01 07:00
  timeZone: Europe/London
  objective: {tardiness: 1, flowTime: 0.1}  # the cost of a second late, and of a second that a need is open
  deadlineConfidence: 0.9  # so that plans say how sure each due time is
  shiftPatterns:
    - id: early
      shifts: [{days: &all [Mon, Tue, Wed, Thu, Fri, Sat, Sun], start: 07:00, end: 15:00, breaks: [{start: 11:30, end: 12:00}]}]
    - id: long
      shifts: [{days: *all, start: 07:00, end: 19:30, breaks: [{start: 13:00, end: 13:45}]}]
    - id: late
      shifts: [{days: *all, start: 13:00, end: 21:30, breaks: [{start: 17:00, end: 17:30}]}]
  locations:  # metres
    - {id: station, x: 0, y: 0}
    - {id: bay-a, x: -35, y: 5}
    - {id: bay-b, x: -12, y: 12}
    - {id: bay-c, x: 15, y: 12}
    - {id: bay-d, x: 40, y: 5}
  resources:
    - {id: hoist, capacity: 1}

teams:
  - {id: early-nurse, each: {kind: HUMAN, skills: [nurse, care], shiftPattern: early, speed: 1.2}}
  - {id: long-nurse, each: {kind: HUMAN, skills: [nurse, care], shiftPattern: long, speed: 1.2}}
  - {id: late-nurse, each: {kind: HUMAN, skills: [nurse, care], shiftPattern: late, speed: 1.2}}
  - id: new-nurse
    each: {kind: HUMAN, skills: [nurse, care], shiftPattern: long, speed: 1.2}
    people: {experience: 10}  # repetitions of each type so far
  - {id: assistant, each: {kind: HUMAN, skills: [care], shiftPattern: early, speed: 1.2}}
  - id: courier
    count: 2
    each: {kind: ROBOT, skills: [delivery], location: station, speed: 0.7}

people:  # the truth, which the planner has to find out
  experience: 500
  coverAfter: 2 h  # an absent person's place is filled
robots: {noise: 0.15, battery: 3 h, charge: 1 h}  # lifts and corridors make their times vary

jobs:
  - id: round  # medicines, for a few patients at a time
    weight: 3
    notice: 2 h
    locations: &bays [bay-a, bay-b, bay-c, bay-d]
    arrivals:
      - {start: 07:30, count: 6, exact: true}
      - {start: 12:00, count: 4, exact: true}
      - {start: 17:30, count: 4, exact: true}
    steps:
      - {id: give-medicines, due: 1 h 15 min, spread: 0.2, modes: [{duration: 20 min, crew: [{skill: nurse}]}]}
  - id: wash
    notice: 2 h
    locations: *bays
    arrivals: [{start: 07:00, count: 10, exact: true}]
    steps:
      - {id: wash, due: 4 h 30 min, spread: 0.2, modes: [{duration: 25 min, crew: [{skill: care}]}]}
  - id: transfer
    weight: 2
    locations: *bays
    arrivals: [{start: 08:00, end: 17:00, count: 4}]
    steps:
      - {id: lift, due: 1 h, spread: 0.2, modes: [{duration: 12 min, crew: [{skill: care, count: 2}], resources: {hoist: 1}}]}
  - id: call
    weight: 2
    locations: *bays
    arrivals: [{start: 07:00, end: 20:00, count: 20}]
    steps:
      - {id: answer-call, due: 20 min, spread: 0.4, modes: [{duration: 7 min, crew: [{skill: care}]}]}
  - id: infusion
    weight: 3
    rush: 0.2
    locations: *bays
    arrivals: [{start: 08:00, end: 18:00, count: 9}]
    steps:
      - id: fetch  # to the pharmacy and back
        location: station
        modes: &errand
          - {duration: 22 min, crew: [{skill: delivery}]}
          - {duration: 15 min, crew: [{skill: care}]}
      - {id: set-up-infusion, due: 1 h 30 min, spread: 0.2, modes: [{duration: 20 min, crew: [{skill: nurse}]}]}
  - id: sample
    weight: 2
    rush: 0.2
    locations: *bays
    arrivals: [{start: 07:00, end: 17:00, count: 9}]
    steps:
      - {id: take-bloods, rework: 0.08, spread: 0.2, modes: [{duration: 12 min, crew: [{skill: nurse}]}]}
      - {id: carry, location: station, due: 1 h 30 min, modes: *errand}
  - id: dressing
    notice: 2 h
    locations: *bays
    arrivals: [{start: 09:00, count: 6}]
    steps:
      - {id: dress-wound, due: 7 h, spread: 0.3, modes: [{duration: 30 min, crew: [{skill: nurse}]}]}
  - id: discharge
    weight: 2
    locations: *bays
    arrivals: [{start: 10:00, end: 15:00, count: 4}]
    steps:
      - {id: fetch, location: station, modes: *errand}
      - {id: discharge, due: 3 h, spread: 0.3, modes: [{duration: 35 min, crew: [{skill: nurse}]}]}
