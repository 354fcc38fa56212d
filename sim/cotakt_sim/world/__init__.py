"""The simulated factory or hospital. It knows no planner: see `cotakt_sim.policy`."""
