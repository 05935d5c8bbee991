"""The errors that a user can act on. The command line prints them without a traceback."""


class SepsiscastError(ValueError):
    """Something is wrong with the input, the options or a model file; the message says what."""


class RecordError(SepsiscastError):
    """One file or table cannot be read. Scoring a folder goes on with the other files."""
