"""The 40 variables, and the one reader that turns files, tables and frames into a `Cohort`."""
