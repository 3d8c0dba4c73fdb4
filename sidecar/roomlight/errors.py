"""The one exception that users are meant to read."""


class RoomlightError(Exception):
    """Bad input or set-up. The message is one line that names the cause and the next step."""
