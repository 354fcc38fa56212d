# Six robots with no service at all. Each seed makes up a hospital with floors and lifts.
name: Hospital fleet
fleet:
  layout: HOSPITAL
  agents: 6
