# Six robots with no service at all. Each seed makes up a factory. All but the layout is the default.
name: Factory fleet
fleet:
  layout: FACTORY
  agents: 6            # The floor and its work grow with the fleet.
  length: 20min
  load: 1
  radio: {range: 60, loss: 0.1, delay: 1s, byteBudget: 24}
