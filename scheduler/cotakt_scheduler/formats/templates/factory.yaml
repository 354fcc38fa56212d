# A made-up factory to start from. Replace its entries with your own, and delete what you do not need.
# Lengths of time are written as 15 min, 1 h 30 min or 0:15. Dates and times are local to timeZone.
name: My factory
startTime: 2027-03-01 06:00  # nothing is planned before it
timeZone: Europe/Berlin
objective: {makespan: 1, tardiness: 2}  # the cost of a second until all is done, and of a second late

shiftPatterns:  # repeated each week
  - id: early
    shifts:
      - {days: [Mon, Tue, Wed, Thu, Fri], start: 06:00, end: 14:00, breaks: [{start: 09:00, end: 09:30}]}
    daysOff: [2027-03-26, 2027-03-29]
  - id: day
    shifts:
      - {days: [Mon, Tue, Wed, Thu], start: 07:30, end: 16:00, breaks: [{start: 12:00, end: 12:30}]}
      - {days: [Fri], start: 07:30, end: 13:00}

agents:  # people and robots; each does one task at a time
  - id: fitter-1
    kind: HUMAN
    skills: [assembly, carrying]
    shiftPattern: early
    location: bench  # where it is at the start
    speed: 1.2  # metres per second
    durationFactors: {assemble: 0.9}  # times the standard duration, by type of task
  - {id: fitter-2, kind: HUMAN, skills: [assembly], shiftPattern: early, location: bench, speed: 1.2}
  - id: inspector
    kind: HUMAN
    certificates: [{skill: inspection, endTime: 2037-01-01 00:00}]  # a skill that expires
    shiftPattern: day
    location: test-bay
    speed: 1.2
  - {id: cobot, kind: ROBOT, skills: [arm], changeover: 4 min}  # between tasks of different types
  - id: cart
    kind: ROBOT  # with no shifts it is always at work
    skills: [carrying]
    location: store
    speed: 0.8
    absences: [{startTime: 2027-03-01 08:00, endTime: 2027-03-01 08:40}]

locations:  # metres
  - {id: store, x: 5, y: 5}
  - {id: bench, x: 60, y: 10}
  - {id: test-bay, x: 130, y: 30}

resources:  # stations, tools and safety zones
  - {id: fixture, capacity: 2}
  - {id: test-rig, capacity: 1, downtime: [{startTime: 2027-03-01 10:00, endTime: 2027-03-01 11:00}]}

changeovers:  # for one pair of types
  - {fromType: glue, toType: assemble, duration: 10 min, agents: [cobot]}

tasks:
  - id: order-1-kit
    job: order-1  # groups the tasks of an order
    type: kit
    location: store
    modes: [{duration: 15 min, crew: [{skill: carrying}]}]
  - id: order-1-assemble
    job: order-1
    type: assemble
    location: bench
    modes:  # the ways to do it; one is chosen
      - {duration: 50 min, crew: [{skill: assembly, count: 2}], resources: {fixture: 1}}
      - {duration: 40 min, crew: [{skill: assembly}, {skill: arm}], resources: {fixture: 1}}
  - id: order-1-glue
    job: order-1
    type: glue
    location: bench
    modes: [{duration: 10 min, crew: [{agent: cobot}], resources: {fixture: 1}}]
  - id: order-1-test
    job: order-1
    type: test
    location: test-bay
    dueTime: 2027-03-01 08:30  # ending later has a cost
    weight: 3  # it matters three times as much
    modes: [{duration: 20 min, crew: [{skill: inspection}], resources: {test-rig: 1}}]
  - id: order-2-kit
    job: order-2
    type: kit
    location: store
    releaseTime: 2027-03-01 07:00  # the earliest start
    modes: [{duration: 15 min, crew: [{skill: carrying}]}]
  - id: order-2-assemble
    job: order-2
    type: assemble
    location: bench
    pausable: true  # it may stop for a break
    quantity: 24
    modes: [{duration: 10 min, unitDuration: 5 min, crew: [{skill: assembly}], resources: {fixture: 1}}]
  - id: order-2-test
    job: order-2
    type: test
    location: test-bay
    deadline: 2027-03-01 15:00  # it must not end later
    modes: [{duration: 45 min, crew: [{skill: inspection}], resources: {test-rig: 1}}]

links:  # "after" starts once "before" has ended
  - {before: order-1-kit, after: order-1-assemble}
  - {before: order-1-assemble, after: order-1-glue}
  - {before: order-2-kit, after: order-2-assemble}
  - {before: order-2-assemble, after: order-2-test}
  - {before: order-1-glue, after: order-1-test, minGap: 15 min, maxGap: 2 h}  # bounds on the wait
