"""Which commands of a line must have passed at each point. A set of commands is a bit mask."""


class Flow:
    """Follows the operators of one list, to know which commands have passed at each point."""

    def __init__(self, folder: str, outer: "Flow | None" = None) -> None:
        self.folder = folder
        self.settings: str = outer.settings if outer else ""  # The words given to `set`.
        self.sure: int = outer.sure | outer.chain if outer else 0  # Or the shell has exited.
        self.chain: int = 0  # Passed, if this `&&` list has come so far.
        self.last = 0  # Passed, if this pipeline does.
        self.lost = 0  # The chain before `||`; -1 if that is empty.
        self.operator = self.next = ";"  # Before the last command, and after it.
        self.waiting = True  # For a command to follow `next`.
        self.exits = False

    def join(self, operator: str) -> None:
        self.waiting, self.next = True, operator

    def start(self) -> None:
        """A command or a group begins. With no operator before it, a new line does."""
        operator = self.next if self.waiting else ";"
        passed = self.chain | self.last
        if operator == "&&":
            self.chain, self.lost = passed, 0
        elif operator == "||":
            self.chain, self.lost = 0, passed or -1
        elif operator != "|":
            if operator == ";" and " -e" in self.settings:
                self.sure |= self.last
            self.chain = self.lost = 0
        if operator != "|" or "pipefail" not in self.settings:
            self.last = 0
        self.operator, self.waiting = operator, False

    def end(self, passed: int, exits: bool = False) -> None:
        self.exits = exits
        if not self.lost:
            self.last |= passed
        elif exits:
            self.sure |= max(self.lost, 0)

    def result(self) -> int:
        """What has passed, if the list succeeds."""
        in_background = self.waiting and self.next == "&"
        return self.sure if in_background else self.sure | self.chain | self.last
