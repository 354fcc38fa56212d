# The first minutes of a shift in factory.yaml. Times are local to the site's zone.
- {id: e1, time: 2027-03-01 06:01, taskStarted: {task: pump-1-kit, agents: [fitter-2]}}
- {id: e2, time: 2027-03-01 06:15, taskFinished: {task: pump-1-kit}}
- {id: e3, time: 2027-03-01 06:16, wentDown: {agent: cobot-1, expectedEndTime: 2027-03-01 08:00}}
- id: e4
  time: 2027-03-01 06:18
  taskAdded:
    task:
      id: rush-repair
      job: rush
      type: fasten
      location: bench
      dueTime: 2027-03-01 07:00
      weight: 5
      modes: [{duration: 25 min, crew: [{skill: assembly}], resources: {fixture: 1}}]
