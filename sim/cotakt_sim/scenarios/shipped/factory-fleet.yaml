# A scout, three carriers, an arm and a person, with no service at all. All but the layout is the default.
name: Factory fleet
fleet:
  layout: FACTORY
  agents: 6            # The floor and its work grow with the fleet.
  length: 20min
  load: 1
  sensors: {scout: 32, carrier: 10, arm: 8, person: 14}  # Metres.
  radio: {range: 60, loss: 0.1, delay: 2s, byteBudget: 24}
