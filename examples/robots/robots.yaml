# Which agents of site.yaml are VDA 5050 robots, and how they handle loads.
robots:
  tug-1: {manufacturer: Virtual, serialNumber: "0001", version: 2.0.0, home: park-1}
  tug-2: {manufacturer: Virtual, serialNumber: "0002", version: 2.1.0, home: park-2}
  tug-3: {manufacturer: Virtual, serialNumber: "0003", version: 3.0.0, home: park-3}

actions:  # by type of task
  pick: {actionType: pick, parameters: {stationType: floor, loadType: EPAL, stationName: $location}}
  drop: {actionType: drop, parameters: {stationType: floor, loadType: EPAL, stationName: $location}}
