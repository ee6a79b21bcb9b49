"""Internal. `/learn`: reads the hook's request on stdin, and prints what the owner is to see.

It is no command of `plasticity`, which would be a way for an agent to approve.
"""

import msgspec


class LearnRequest(msgspec.Struct, frozen=True):
    words: str
    session: str
    folder: str
    attended: bool
    """Whether the owner typed it. If not, nothing may be put in force."""
    host: str = ""
