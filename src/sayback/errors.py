"""The error that users see."""


class SaybackError(Exception):
    """A fault that the user can mend. Its message names the cause and the remedy, and holds no key."""
