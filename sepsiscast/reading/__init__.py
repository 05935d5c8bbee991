"""From bytes to Polars frames and numbers. Nothing here knows of sepsis."""
