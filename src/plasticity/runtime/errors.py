"""The base of expected failures. It is here so that `domain` and `text` can both raise it."""


class PlasticityError(Exception):
    """An expected failure. The message says what happened and what to run."""
