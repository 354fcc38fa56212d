# A made-up hospital: three tugs take carts between the ground floor and two wards.
name: Hospital deliveries
timeZone: UTC
objective: {tardiness: 2, flowTime: 1, travel: 0.2}
routesOnly: true

agents:
  - &tug
    id: tug-1
    kind: ROBOT
    skills: [towing]
    location: park-1
    speed: 2
    battery: {capacity: 100, reserve: 15, travelPerHour: 360, chargePerHour: 3600, chargers: [charger]}
  - {<<: *tug, id: tug-2, location: park-2}
  - {<<: *tug, id: tug-3, location: park-3}

resources:
  - {id: charger, location: dock}

locations:  # metres
  - {id: park-1, floor: ground, x: 0, y: -4}
  - {id: park-2, floor: ground, x: 2, y: -4}
  - {id: park-3, floor: ground, x: 4, y: -4}
  - {id: dock, floor: ground, x: -4, y: 0}
  - {id: west, floor: ground, x: 2, y: 0}
  - {id: hall, floor: ground, x: 20, y: 0}
  - {id: pharmacy, floor: ground, x: 2, y: 10}
  - {id: kitchen, floor: ground, x: 20, y: 12}
  - {id: lab, floor: ground, x: 20, y: -10}
  - {id: lift-0, floor: ground, x: 32, y: 0}
  - {id: lift-1, floor: first, x: 32, y: 0}
  - {id: landing, floor: first, x: 20, y: 0}
  - {id: ward-a, floor: first, x: 20, y: 14}
  - {id: ward-b, floor: first, x: 4, y: 0}

routes:
  - {origin: west, destination: park-1}
  - {origin: west, destination: park-2}
  - {origin: west, destination: park-3}
  - {origin: west, destination: dock}
  - {origin: west, destination: pharmacy}
  - {origin: west, destination: hall}
  - {origin: hall, destination: kitchen}
  - {origin: hall, destination: lab}
  - {origin: hall, destination: lift-0}
  - {origin: lift-1, destination: landing}
  - {origin: landing, destination: ward-a}
  - {origin: landing, destination: ward-b}

lifts:
  - {stops: [lift-0, lift-1], duration: 1s}
