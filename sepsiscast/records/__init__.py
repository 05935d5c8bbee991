"""From frames to a `Cohort`: names, the clock, units, labels, and checks for sense."""
