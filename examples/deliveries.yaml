# A made-up hospital's morning deliveries, for trying outages as in docs/fleet.md.
name: Morning deliveries
site:
  startTime: 2027-03-01 07:00
  objective: {tardiness: 3, flowTime: 1}
  routesOnly: true
  locations:  # metres
    - {id: dock, floor: basement, x: -20, y: 0}
    - {id: kitchen, floor: basement, x: 45, y: 0}
    - {id: laundry, floor: basement, x: -20, y: 35}
    - {id: lift-b, floor: basement, x: 0, y: 0}
    - {id: lift-0, floor: ground, x: 0, y: 0}
    - {id: pharmacy, floor: ground, x: -25, y: 0}
    - {id: lab, floor: ground, x: 30, y: 15}
    - {id: emergency, floor: ground, x: 55, y: 0}
    - {id: lift-1, floor: first, x: 0, y: 0}
    - {id: ward-a, floor: first, x: -40, y: 0}
    - {id: ward-b, floor: first, x: 35, y: 0}
    - {id: intensive-care, floor: first, x: 35, y: 25}
  routes:
    - {origin: lift-b, destination: dock}
    - {origin: lift-b, destination: kitchen}
    - {origin: dock, destination: laundry}
    - {origin: lift-0, destination: pharmacy}
    - {origin: lift-0, destination: lab}
    - {origin: lift-0, destination: emergency}
    - {origin: lift-1, destination: ward-a}
    - {origin: lift-1, destination: ward-b}
    - {origin: ward-b, destination: intensive-care}
  lifts:
    - {stops: [lift-b, lift-0, lift-1], duration: 25s, stopDuration: 5s, resource: lifts}
  resources:
    - {id: lifts, capacity: 2}
    - {id: chargers, location: dock, capacity: 2}
teams:
  - id: tug
    count: 3
    each:
      kind: ROBOT
      skills: [cart]
      location: dock
      speed: 0.8
      battery: {capacity: 100, level: 45, reserve: 15, travelPerHour: 30, chargePerHour: 150, chargers: [chargers]}
  - id: courier
    count: 2
    each: {kind: ROBOT, skills: [box, locked], location: pharmacy, speed: 1.2, capacity: 3}
  - id: all-rounder
    each: {kind: ROBOT, skills: [cart, box], location: lab, speed: 1}
  - id: nurse
    each: {kind: HUMAN, skills: [nursing], location: ward-a, speed: 1.3}
jobs:
  - id: meals
    notice: 30 min
    locations: [ward-a, ward-b]
    arrivals: [{start: 07:15, end: 08:00, count: 10}]
    holds: [{id: cart, skill: cart, first: pick, last: drop}]
    steps:
      - {id: pick, location: kitchen, modes: &cart [{duration: 40s, crew: [{hold: cart}]}]}
      - {id: drop, due: 12 min, modes: *cart}
  - id: linen
    locations: [ward-a, ward-b, intensive-care, emergency]
    weight: 0.3
    arrivals: [{start: 07:00, end: 08:15, count: 16}]
    holds: [{id: cart, skill: cart, first: pick, last: drop}]
    steps:
      - {id: pick, modes: *cart}
      - {id: drop, location: laundry, due: 30 min, modes: *cart}
  - id: samples
    locations: [ward-a, ward-b, intensive-care, emergency]
    rush: 0.2
    arrivals: [{start: 07:00, end: 08:15, count: 30}]
    holds: [{id: box, skill: box, first: pick, last: drop}]
    steps:
      - {id: pick, modes: &box [{duration: 20s, crew: [{hold: box}]}]}
      - {id: drop, location: lab, due: 10 min, modes: *box}
  - id: drugs
    locations: [ward-a, ward-b, intensive-care]
    arrivals: [{start: 07:00, end: 08:15, count: 8}]
    holds: [{id: box, skill: locked, first: pick, last: drop}]
    steps:
      - {id: pick, location: pharmacy, modes: *box}
      - {id: drop, due: 10 min, modes: *box}
      - {id: give, modes: [{duration: 3 min, crew: [{skill: nursing}]}]}
