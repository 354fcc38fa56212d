# A made-up cell that builds pumps and gearboxes to order, with cobots and a cart.
# Copy it and make it your own. Lengths of time are written as 15 min or 1 h 30 min.
name: Assembly cell
days: 12  # two working weeks
scale: 1  # multiplies the teams, the resources and the arrivals

site:  # as in a problem file
  startTime: 2027-03-01 06:00
  timeZone: Europe/Berlin
  objective: {tardiness: 1, flowTime: 0.1}  # the cost of a second late, and of a second in the cell
  deadlineConfidence: 0.9  # so that plans say how sure each due time is
  shiftPatterns:
    - id: early
      shifts: [{days: [Mon, Tue, Wed, Thu, Fri], start: 06:00, end: 14:30, breaks: [{start: 10:00, end: 10:30}]}]
    - id: day
      shifts: [{days: [Mon, Tue, Wed, Thu, Fri], start: 09:30, end: 18:00, breaks: [{start: 13:00, end: 13:30}]}]
  locations:  # metres
    - {id: store, x: 0, y: 0}
    - {id: benches, x: 45, y: 10}
    - {id: test-bay, x: 70, y: 25}
  resources:
    - {id: fixture, capacity: 4}
    - {id: test-rig, capacity: 2}

teams:
  - id: early-fitter
    count: 3
    each: {kind: HUMAN, skills: [fitting, testing, carrying], shiftPattern: early, location: benches, speed: 1.2}
  - id: day-fitter
    count: 2
    each: {kind: HUMAN, skills: [fitting, testing, carrying], shiftPattern: day, location: benches, speed: 1.2}
  - id: apprentice
    each: {kind: HUMAN, skills: [fitting, carrying], shiftPattern: day, location: benches, speed: 1.2}
    people: {experience: 5}  # repetitions of each type so far
  - id: cobot
    each: {kind: ROBOT, skills: [arm], changeover: 3 min}
  - id: cart
    each: {kind: ROBOT, skills: [hauling], location: store, speed: 0.8}
    robots: {battery: 3 h, charge: 40 min}

people:  # the truth, which the planner has to find out
  experience: 200
  experienceByType: {build-gearbox: 10, wire-gearbox: 10}  # a new product

jobs:
  - id: pump
    rush: 0.1
    arrivals:
      - {start: 06:00, count: 3, days: [Mon, Tue, Wed, Thu, Fri]}  # ordered overnight
      - {start: 06:00, end: 13:00, count: 8, days: [Mon, Tue, Wed, Thu, Fri]}
    steps:
      - &kit
        id: kit
        location: store
        modes:
          - {duration: 10 min, crew: [{skill: carrying}]}
          - {duration: 14 min, crew: [{skill: hauling}]}
      - id: build-pump
        location: benches
        pausable: true
        rework: 0.03
        modes:
          - {duration: 45 min, crew: [{skill: fitting}], resources: {fixture: 1}}
          - {duration: 30 min, crew: [{skill: fitting}, {skill: arm}], resources: {fixture: 1}}
      - id: seal-pump
        location: benches
        thenWait: 20 min  # to cure
        modes: [{duration: 18 min, crew: [{skill: fitting}]}]
      - &test
        id: test
        location: test-bay
        rework: 0.05
        modes: [{duration: 15 min, crew: [{skill: testing}], resources: {test-rig: 1}}]
      - {id: pack, location: store, due: 5 h, modes: [{duration: 10 min, crew: [{skill: carrying}]}]}
  - id: gearbox
    weight: 2
    rush: 0.1
    arrivals:
      - {start: 06:00, count: 1, days: [Mon, Tue, Wed, Thu, Fri]}
      - {start: 06:00, end: 12:00, count: 3, days: [Mon, Tue, Wed, Thu, Fri]}
    steps:
      - *kit
      - id: build-gearbox
        location: benches
        pausable: true
        rework: 0.05
        modes:
          - {duration: 55 min, crew: [{skill: fitting}], resources: {fixture: 1}}
          - {duration: 38 min, crew: [{skill: fitting}, {skill: arm}], resources: {fixture: 1}}
      - {id: wire-gearbox, location: benches, pausable: true, modes: [{duration: 25 min, crew: [{skill: fitting}]}]}
      - *test
      - {id: pack, location: store, due: 6 h 30 min, modes: [{duration: 10 min, crew: [{skill: carrying}]}]}
