"""What planners value. A schedule has one vector of terms, and a planner one belief over their weights."""
