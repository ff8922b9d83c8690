"""The one exception that users are meant to see."""


class KgstemError(Exception):
    """Something that the user can put right. The message names the file, line or option, and what to do."""
