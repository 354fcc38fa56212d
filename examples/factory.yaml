# A made-up assembly cell: four people and three robots build six gearboxes and pumps.
# Times are local to timeZone. "&kit" names a step where it first appears, and "*kit" repeats it.
name: Assembly cell
startTime: 2027-03-01 06:00
timeZone: Europe/Berlin
objective: {makespan: 1, tardiness: 2}

shiftPatterns:
  - id: early
    shifts:
      - days: [Mon, Tue, Wed, Thu, Fri]
        start: 06:00
        end: 14:00
        breaks: [{start: 08:00, end: 08:15}, {start: 10:30, end: 11:00}]
  - id: day
    shifts:
      - days: [Mon, Tue, Wed, Thu, Fri]
        start: 07:00
        end: 15:30
        breaks: [{start: 09:00, end: 09:15}, {start: 12:00, end: 12:30}]

agents:
  - id: fitter-1
    kind: HUMAN
    skills: [assembly, carrying]
    shiftPattern: early
    location: bench
    speed: 1.2
    durationFactors: {fasten: 0.85}  # 15% faster than standard
  - id: fitter-2
    kind: HUMAN
    skills: [assembly, carrying]
    shiftPattern: early
    location: bench
    speed: 1.2
    durationFactors: {fasten: 1.2, wire: 1.3}
  - {id: electrician, kind: HUMAN, skills: [wiring, assembly], shiftPattern: early, location: bench, speed: 1.2}
  - id: inspector
    kind: HUMAN
    skills: [wiring]
    certificates: [{skill: inspection, endTime: 2027-12-31 24:00}]
    shiftPattern: day
    location: test-bay
    speed: 1.2
  - {id: cobot-1, kind: ROBOT, skills: [arm], changeover: 4 min}  # to change its tool
  - {id: cobot-2, kind: ROBOT, skills: [arm], changeover: 4 min}
  - id: cart
    kind: ROBOT
    skills: [carrying]
    location: store
    speed: 0.8
    absences: [{startTime: 2027-03-01 09:00, endTime: 2027-03-01 09:40}]  # charging

locations:  # metres
  - {id: store, x: 0, y: 0}
  - {id: bench, x: 60, y: 10}
  - {id: press, x: 75, y: 45}
  - {id: test-bay, x: 130, y: 30}
  - {id: dock, x: 150, y: 90}

resources:
  - {id: fixture, capacity: 3}
  - {id: press-zone}  # a safety zone: one task at a time
  - {id: test-rig}

tasks:
  # A rush order: each second late counts three times.
  - id: pump-1-kit
    job: pump-1
    <<: &kit
      type: kit
      location: store
      modes:
        - {duration: 12 min, crew: [{skill: carrying}]}
  - id: pump-1-fasten
    job: pump-1
    <<: &fasten  # by hand, by robot, or fastest together
      type: fasten
      location: bench
      modes:
        - {duration: 30 min, crew: [{skill: assembly}], resources: {fixture: 1}}
        - {duration: 40 min, crew: [{skill: arm}], resources: {fixture: 1}}
        - {duration: 18 min, crew: [{skill: assembly}, {skill: arm}], resources: {fixture: 1}}
  - id: pump-1-wire
    job: pump-1
    <<: &wire  # may stop for a break
      type: wire
      location: bench
      pausable: true
      modes:
        - {duration: 28 min, crew: [{skill: wiring}], resources: {fixture: 1}}
  - id: pump-1-glue
    job: pump-1
    <<: &glue
      type: glue
      location: press
      modes:
        - {duration: 8 min, crew: [{skill: arm}], resources: {press-zone: 1}}
        - {duration: 14 min, crew: [{skill: assembly}], resources: {press-zone: 1}}
  - id: pump-1-press
    job: pump-1
    <<: &press
      type: press
      location: press
      modes:
        - {duration: 10 min, crew: [{skill: assembly}, {skill: arm}], resources: {press-zone: 1}}
        - {duration: 16 min, crew: [{skill: assembly, count: 2}], resources: {press-zone: 1}}
  - id: pump-1-test
    job: pump-1
    <<: &test
      type: test
      location: test-bay
      modes:
        - {duration: 18 min, crew: [{skill: inspection}], resources: {test-rig: 1}}
  - id: pump-1-ship
    job: pump-1
    dueTime: 2027-03-01 08:00
    weight: 3
    <<: &ship
      type: ship
      location: dock
      modes:
        - {duration: 10 min, crew: [{skill: carrying}]}
  # Gearboxes need no wiring.
  - {id: gearbox-1-kit, job: gearbox-1, <<: *kit}
  - {id: gearbox-1-fasten, job: gearbox-1, <<: *fasten}
  - {id: gearbox-1-glue, job: gearbox-1, <<: *glue}
  - {id: gearbox-1-press, job: gearbox-1, <<: *press}
  - {id: gearbox-1-test, job: gearbox-1, <<: *test}
  - {id: gearbox-1-ship, job: gearbox-1, dueTime: 2027-03-01 07:50, <<: *ship}
  # Due with the first.
  - {id: gearbox-2-kit, job: gearbox-2, <<: *kit}
  - {id: gearbox-2-fasten, job: gearbox-2, <<: *fasten}
  - {id: gearbox-2-glue, job: gearbox-2, <<: *glue}
  - {id: gearbox-2-press, job: gearbox-2, <<: *press}
  - {id: gearbox-2-test, job: gearbox-2, <<: *test}
  - {id: gearbox-2-ship, job: gearbox-2, dueTime: 2027-03-01 07:50, <<: *ship}
  # Due mid-morning.
  - {id: pump-2-kit, job: pump-2, <<: *kit}
  - {id: pump-2-fasten, job: pump-2, <<: *fasten}
  - {id: pump-2-wire, job: pump-2, <<: *wire}
  - {id: pump-2-glue, job: pump-2, <<: *glue}
  - {id: pump-2-press, job: pump-2, <<: *press}
  - {id: pump-2-test, job: pump-2, <<: *test}
  - {id: pump-2-ship, job: pump-2, dueTime: 2027-03-01 09:30, <<: *ship}
  # Its parts arrive at 07:30.
  - {id: pump-3-kit, job: pump-3, releaseTime: 2027-03-01 07:30, <<: *kit}
  - {id: pump-3-fasten, job: pump-3, <<: *fasten}
  - {id: pump-3-wire, job: pump-3, <<: *wire}
  - {id: pump-3-glue, job: pump-3, <<: *glue}
  - {id: pump-3-press, job: pump-3, <<: *press}
  - {id: pump-3-test, job: pump-3, <<: *test}
  - {id: pump-3-ship, job: pump-3, dueTime: 2027-03-01 10:00, <<: *ship}
  # The lorry leaves at noon: a hard limit.
  - {id: gearbox-3-kit, job: gearbox-3, <<: *kit}
  - {id: gearbox-3-fasten, job: gearbox-3, <<: *fasten}
  - {id: gearbox-3-glue, job: gearbox-3, <<: *glue}
  - {id: gearbox-3-press, job: gearbox-3, <<: *press}
  - {id: gearbox-3-test, job: gearbox-3, <<: *test}
  - {id: gearbox-3-ship, job: gearbox-3, deadline: 2027-03-01 12:00, <<: *ship}

links:
  - {before: pump-1-kit, after: pump-1-fasten}
  - {before: pump-1-kit, after: pump-1-wire}
  - {before: pump-1-fasten, after: pump-1-glue}
  - {before: pump-1-glue, after: pump-1-press, maxGap: 5 min}  # before the glue skins over
  - {before: pump-1-press, after: pump-1-test, minGap: 15 min}  # while it cures
  - {before: pump-1-wire, after: pump-1-test}
  - {before: pump-1-test, after: pump-1-ship}
  - {before: gearbox-1-kit, after: gearbox-1-fasten}
  - {before: gearbox-1-fasten, after: gearbox-1-glue}
  - {before: gearbox-1-glue, after: gearbox-1-press, maxGap: 5 min}
  - {before: gearbox-1-press, after: gearbox-1-test, minGap: 15 min}
  - {before: gearbox-1-test, after: gearbox-1-ship}
  - {before: gearbox-2-kit, after: gearbox-2-fasten}
  - {before: gearbox-2-fasten, after: gearbox-2-glue}
  - {before: gearbox-2-glue, after: gearbox-2-press, maxGap: 5 min}
  - {before: gearbox-2-press, after: gearbox-2-test, minGap: 15 min}
  - {before: gearbox-2-test, after: gearbox-2-ship}
  - {before: pump-2-kit, after: pump-2-fasten}
  - {before: pump-2-kit, after: pump-2-wire}
  - {before: pump-2-fasten, after: pump-2-glue}
  - {before: pump-2-glue, after: pump-2-press, maxGap: 5 min}
  - {before: pump-2-press, after: pump-2-test, minGap: 15 min}
  - {before: pump-2-wire, after: pump-2-test}
  - {before: pump-2-test, after: pump-2-ship}
  - {before: pump-3-kit, after: pump-3-fasten}
  - {before: pump-3-kit, after: pump-3-wire}
  - {before: pump-3-fasten, after: pump-3-glue}
  - {before: pump-3-glue, after: pump-3-press, maxGap: 5 min}
  - {before: pump-3-press, after: pump-3-test, minGap: 15 min}
  - {before: pump-3-wire, after: pump-3-test}
  - {before: pump-3-test, after: pump-3-ship}
  - {before: gearbox-3-kit, after: gearbox-3-fasten}
  - {before: gearbox-3-fasten, after: gearbox-3-glue}
  - {before: gearbox-3-glue, after: gearbox-3-press, maxGap: 5 min}
  - {before: gearbox-3-press, after: gearbox-3-test, minGap: 15 min}
  - {before: gearbox-3-test, after: gearbox-3-ship}
