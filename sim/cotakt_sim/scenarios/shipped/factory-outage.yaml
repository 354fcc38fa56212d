# The service plans for twelve robots, but for ten minutes of the half hour. Compare `fleet` with `halt`.
name: Factory with an outage
fleet:
  layout: FACTORY
  agents: 12
  length: 30min
  outages:
    - {after: 10min, length: 10min}
