# A made-up day unit: five staff and two robots see seven patients through tests and treatment.
# Times are local to timeZone. "&admit" names a step where it first appears, and "*admit" repeats it.
name: Day unit
startTime: 2027-03-01 07:00
timeZone: Europe/London
objective: {tardiness: 2, flowTime: 0.2, makespan: 0.2}

shiftPatterns:
  - id: early
    shifts:
      - {days: [Mon, Tue, Wed, Thu, Fri], start: 07:00, end: 15:00, breaks: [{start: 10:00, end: 10:30}]}
  - id: day
    shifts:
      - {days: [Mon, Tue, Wed, Thu, Fri], start: 07:30, end: 16:00, breaks: [{start: 11:00, end: 11:30}]}

agents:
  - {id: nurse-1, kind: HUMAN, skills: [nursing, infusion], shiftPattern: early, location: ward, speed: 1.2}
  - id: nurse-2
    kind: HUMAN
    skills: [nursing]
    certificates: [{skill: infusion, endTime: 2027-09-30 24:00}]
    shiftPattern: day
    location: ward
    speed: 1.2
    durationFactors: {admit: 1.2}  # 20% slower than standard
  - {id: doctor, kind: HUMAN, skills: [medicine], shiftPattern: day, location: ward, speed: 1.3}
  - {id: radiographer, kind: HUMAN, skills: [imaging], shiftPattern: day, location: imaging, speed: 1.2}
  - {id: porter, kind: HUMAN, skills: [escort, delivery], shiftPattern: early, location: ward, speed: 1.1}
  - {id: courier-robot, kind: ROBOT, skills: [delivery], location: pharmacy, speed: 0.7}
  - {id: bed-robot, kind: ROBOT, skills: [bed-moving], location: ward, speed: 0.6}

locations:  # metres
  - {id: ward, x: 0, y: 0}
  - {id: imaging, x: 70, y: 20}
  - {id: lab, x: 40, y: 60}
  - {id: pharmacy, x: 90, y: 70}

routes:  # the pharmacy is on another floor, and robots wait longer for the lift
  - {origin: ward, destination: pharmacy, distance: 140, delay: 1 min}
  - {origin: ward, destination: pharmacy, distance: 140, delay: 3 min, kind: ROBOT}

resources:
  - {id: scanner}
  - {id: corridor-zone}  # one bed at a time
  - {id: treatment-bay, capacity: 2}

tasks:
  # Tests, a scan and an infusion.
  - id: patient-1-admit
    job: patient-1
    releaseTime: 2027-03-01 07:00
    <<: &admit  # includes taking blood
      type: admit
      location: ward
      modes:
        - {duration: 15 min, crew: [{skill: nursing}]}
  - id: patient-1-sample
    job: patient-1
    <<: &sample
      type: deliver
      location: lab
      modes:
        - {duration: 5 min, crew: [{skill: delivery}]}
  - id: patient-1-move
    job: patient-1
    <<: &move  # the robot spares a nurse
      type: move
      location: ward
      modes:
        - {duration: 8 min, crew: [{skill: escort}, {skill: bed-moving}], resources: {corridor-zone: 1}}
        - {duration: 10 min, crew: [{skill: escort}, {skill: nursing}], resources: {corridor-zone: 1}}
  - id: patient-1-scan
    job: patient-1
    <<: &scan
      type: scan
      location: imaging
      modes:
        - {duration: 22 min, crew: [{skill: imaging}], resources: {scanner: 1}}
  - id: patient-1-review
    job: patient-1
    <<: &review  # may stop for a break
      type: review
      location: ward
      pausable: true
      modes:
        - {duration: 15 min, crew: [{skill: medicine}]}
  - id: patient-1-fetch
    job: patient-1
    <<: &fetch
      type: deliver
      location: pharmacy
      modes:
        - {duration: 6 min, crew: [{skill: delivery}]}
  - id: patient-1-treat
    job: patient-1
    dueTime: 2027-03-01 09:15
    <<: &treat
      type: treat
      location: ward
      modes:
        - {duration: 25 min, crew: [{skill: infusion}], resources: {treatment-bay: 1}}
  # No scan.
  - {id: patient-2-admit, job: patient-2, releaseTime: 2027-03-01 07:00, <<: *admit}
  - {id: patient-2-sample, job: patient-2, <<: *sample}
  - {id: patient-2-review, job: patient-2, <<: *review}
  - {id: patient-2-fetch, job: patient-2, <<: *fetch}
  - {id: patient-2-treat, job: patient-2, dueTime: 2027-03-01 09:00, <<: *treat}
  # A scan only.
  - {id: patient-3-admit, job: patient-3, releaseTime: 2027-03-01 07:15, <<: *admit}
  - {id: patient-3-move, job: patient-3, <<: *move}
  - {id: patient-3-scan, job: patient-3, <<: *scan}
  - {id: patient-3-review, job: patient-3, dueTime: 2027-03-01 08:45, <<: *review}
  # Urgent: each second late counts five times.
  - {id: patient-4-admit, job: patient-4, releaseTime: 2027-03-01 07:30, <<: *admit}
  - {id: patient-4-sample, job: patient-4, <<: *sample}
  - {id: patient-4-move, job: patient-4, <<: *move}
  - {id: patient-4-scan, job: patient-4, <<: *scan}
  - {id: patient-4-review, job: patient-4, <<: *review}
  - {id: patient-4-fetch, job: patient-4, <<: *fetch}
  - {id: patient-4-treat, job: patient-4, dueTime: 2027-03-01 09:15, weight: 5, <<: *treat}
  # No scan.
  - {id: patient-5-admit, job: patient-5, releaseTime: 2027-03-01 08:00, <<: *admit}
  - {id: patient-5-sample, job: patient-5, <<: *sample}
  - {id: patient-5-review, job: patient-5, <<: *review}
  - {id: patient-5-fetch, job: patient-5, <<: *fetch}
  - {id: patient-5-treat, job: patient-5, dueTime: 2027-03-01 10:00, <<: *treat}
  # A scan only.
  - {id: patient-6-admit, job: patient-6, releaseTime: 2027-03-01 08:30, <<: *admit}
  - {id: patient-6-move, job: patient-6, <<: *move}
  - {id: patient-6-scan, job: patient-6, <<: *scan}
  - {id: patient-6-review, job: patient-6, dueTime: 2027-03-01 10:00, <<: *review}
  # Transport home is booked for 14:00: a hard limit.
  - {id: patient-7-admit, job: patient-7, releaseTime: 2027-03-01 08:30, <<: *admit}
  - {id: patient-7-sample, job: patient-7, <<: *sample}
  - {id: patient-7-move, job: patient-7, <<: *move}
  - {id: patient-7-scan, job: patient-7, <<: *scan}
  - {id: patient-7-review, job: patient-7, <<: *review}
  - {id: patient-7-fetch, job: patient-7, <<: *fetch}
  - {id: patient-7-treat, job: patient-7, dueTime: 2027-03-01 11:30, deadline: 2027-03-01 14:00, <<: *treat}

links:
  - {before: patient-1-admit, after: patient-1-sample, maxGap: 30 min}  # blood must reach the lab fresh
  - {before: patient-1-admit, after: patient-1-move}
  - {before: patient-1-move, after: patient-1-scan, maxGap: 10 min}  # no long wait in the corridor
  - {before: patient-1-sample, after: patient-1-review, minGap: 30 min}  # for the results
  - {before: patient-1-scan, after: patient-1-review}
  - {before: patient-1-review, after: patient-1-fetch}
  - {before: patient-1-fetch, after: patient-1-treat}
  - {before: patient-2-admit, after: patient-2-sample, maxGap: 30 min}
  - {before: patient-2-sample, after: patient-2-review, minGap: 30 min}
  - {before: patient-2-review, after: patient-2-fetch}
  - {before: patient-2-fetch, after: patient-2-treat}
  - {before: patient-3-admit, after: patient-3-move}
  - {before: patient-3-move, after: patient-3-scan, maxGap: 10 min}
  - {before: patient-3-scan, after: patient-3-review}
  - {before: patient-4-admit, after: patient-4-sample, maxGap: 30 min}
  - {before: patient-4-admit, after: patient-4-move}
  - {before: patient-4-move, after: patient-4-scan, maxGap: 10 min}
  - {before: patient-4-sample, after: patient-4-review, minGap: 30 min}
  - {before: patient-4-scan, after: patient-4-review}
  - {before: patient-4-review, after: patient-4-fetch}
  - {before: patient-4-fetch, after: patient-4-treat}
  - {before: patient-5-admit, after: patient-5-sample, maxGap: 30 min}
  - {before: patient-5-sample, after: patient-5-review, minGap: 30 min}
  - {before: patient-5-review, after: patient-5-fetch}
  - {before: patient-5-fetch, after: patient-5-treat}
  - {before: patient-6-admit, after: patient-6-move}
  - {before: patient-6-move, after: patient-6-scan, maxGap: 10 min}
  - {before: patient-6-scan, after: patient-6-review}
  - {before: patient-7-admit, after: patient-7-sample, maxGap: 30 min}
  - {before: patient-7-admit, after: patient-7-move}
  - {before: patient-7-move, after: patient-7-scan, maxGap: 10 min}
  - {before: patient-7-sample, after: patient-7-review, minGap: 30 min}
  - {before: patient-7-scan, after: patient-7-review}
  - {before: patient-7-review, after: patient-7-fetch}
  - {before: patient-7-fetch, after: patient-7-treat}
