"""The live service: a store of events, the ward that scores them, and a thin HTTP layer."""
