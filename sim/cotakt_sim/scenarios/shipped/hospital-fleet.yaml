# A scout, two carriers, a lifting arm and two nurses on a corridor, with no service at all.
name: Hospital fleet
fleet:
  layout: HOSPITAL
  agents: 6
