# A made-up plant that takes on new people before its peak, while orders rise week by week.
# Copy it and make it your own. Lengths of time are written as 15 min or 1 h 30 min.
name: Plant with seasonal hires
days: 26  # 20 working days
scale: 1  # multiplies the teams, the resources and the arrivals

site:  # as in a problem file
  startTime: 2027-04-05 06:00
  timeZone: America/Chicago
  objective: {tardiness: 1, flowTime: 0.1}  # the cost of a second late, and of a second in the plant
  deadlineConfidence: 0.9  # so that plans say how sure each due time is
  shiftPatterns:
    - id: early
      shifts: [{days: &week [Mon, Tue, Wed, Thu, Fri], start: 06:00, end: 14:30, breaks: [{start: 10:00, end: 10:30}]}]
    - id: day
      shifts: [{days: *week, start: 09:30, end: 18:00, breaks: [{start: 13:00, end: 13:30}]}]
  resources:
    - {id: test-stand, capacity: 2}

teams:
  - id: early-regular
    count: 2
    each: {kind: HUMAN, skills: [assembly, testing], shiftPattern: early, changeover: 2 min}
  - id: day-regular
    count: 2
    each: {kind: HUMAN, skills: [assembly, testing], shiftPattern: day, changeover: 2 min}
  - id: first-hire
    count: 3
    each: {kind: HUMAN, skills: [assembly], shiftPattern: early, changeover: 2 min}
    people: {experience: 0}
  - id: second-hire
    count: 2
    joinsAfter: 7 d
    each: {kind: HUMAN, skills: [assembly], shiftPattern: day, changeover: 2 min}
    people: {experience: 0}
  - id: packer
    each: {kind: ROBOT, skills: [packing]}

jobs:
  - id: mower
    rush: 0.08
    arrivals: &rising
      - {start: 06:00, count: 2, days: *week}  # ordered overnight
      - {start: 06:00, end: 13:00, count: 3, days: *week}
      - {start: 06:00, end: 13:00, count: 1.5, days: *week, after: 7 d}
      - {start: 06:00, end: 13:00, count: 1.5, days: *week, after: 14 d}
    steps:
      - {id: mower-deck, pausable: true, rework: 0.03, modes: [{duration: 40 min, crew: [{skill: assembly}]}]}
      - {id: mower-drive, pausable: true, rework: 0.03, modes: [{duration: 45 min, crew: [{skill: assembly}]}]}
      - &test {id: test, rework: 0.04, modes: [{duration: 15 min, crew: [{skill: testing}], resources: {test-stand: 1}}]}
      - &pack
        id: pack
        due: 5 h 30 min
        modes:
          - {duration: 12 min, crew: [{skill: packing}]}
          - {duration: 15 min, crew: [{skill: assembly}]}
  - id: tiller
    rush: 0.08
    arrivals: *rising
    steps:
      - {id: tiller-frame, pausable: true, rework: 0.03, modes: [{duration: 35 min, crew: [{skill: assembly}]}]}
      - {id: tiller-gears, pausable: true, rework: 0.03, modes: [{duration: 50 min, crew: [{skill: assembly}]}]}
      - *test
      - *pack
  - id: trimmer
    rush: 0.08
    arrivals: *rising
    steps:
      - {id: trimmer-build, pausable: true, rework: 0.03, modes: [{duration: 55 min, crew: [{skill: assembly}]}]}
      - *pack
