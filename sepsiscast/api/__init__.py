"""The documented functions, a module each. The command line calls these, and prints."""
