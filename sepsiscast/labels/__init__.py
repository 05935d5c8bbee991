"""Sepsis-3 from a stay's events: SOFA, suspicion of infection, and onset."""
