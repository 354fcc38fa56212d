# A small cell for trying `cotakt agent`, as in docs/agent.md. The work takes about three minutes.
name: Fleet cell
startTime: 2026-01-05T06:00:00Z
locations:
  - {id: dock, x: 0, y: 0}
  - {id: store, x: 14, y: 2}
  - {id: press, x: 26, y: 14}
  - {id: lathe, x: 6, y: 20}
  - {id: gauge, x: 16, y: 12}
agents:
  - {id: scout-1, kind: ROBOT, skills: [scout], location: gauge, speed: 1.5}
  - {id: carrier-1, kind: ROBOT, skills: [carry], location: dock, speed: 1.5}
  - {id: arm-1, kind: ROBOT, skills: [arm], location: press, speed: 1}
tasks:
  - {id: fetch-1, location: store, modes: [{duration: 20s, crew: [{skill: carry}]}]}
  - {id: load-1, location: press, modes: [{duration: 20s, crew: [{skill: carry}, {skill: arm}]}]}
  - {id: inspect-1, location: press, modes: [{duration: 10s, crew: [{skill: scout}]}]}
  - {id: fetch-2, location: dock, modes: [{duration: 20s, crew: [{skill: carry}]}]}
  - {id: load-2, location: lathe, modes: [{duration: 20s, crew: [{skill: carry}, {skill: arm}]}]}
  - {id: inspect-2, location: gauge, modes: [{duration: 10s, crew: [{skill: scout}]}]}
links:
  - {before: fetch-1, after: load-1}
  - {before: load-1, after: inspect-1}
  - {before: fetch-2, after: load-2}
  - {before: load-2, after: inspect-2}
