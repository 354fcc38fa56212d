# Wi-Fi that keeps dropping, and a poor radio. Compare `fleet` with `halt`.
name: Hospital with outages
fleet:
  layout: HOSPITAL
  agents: 12
  length: 30min
  radio: {loss: 0.3}
  outages:
    - {after: 4min, length: 2min}
    - {after: 12min, length: 6min}
    - {after: 24min, length: 3min}
