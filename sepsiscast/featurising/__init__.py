"""Features, in families. A family is a stretch of a stay's state, and a step that takes one hour.

Some places in the state are features, and have names. A released name keeps its meaning for good.
"""
