"""The errors that a user can mend."""


class FraudmlError(Exception):
    """A mistake in the input, the settings or the command.

    The message names the file, row or setting and the remedy. The command line prints it alone.
    """


class TooFewFraudsError(FraudmlError):
    """The rows at hand hold too few frauds to fit or judge a model."""
