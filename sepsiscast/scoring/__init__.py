"""Running a model: on a cohort, on files, and on one patient hour by hour."""
