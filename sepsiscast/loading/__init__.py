"""Any source as a cohort: the one way in."""
