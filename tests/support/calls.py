"""Asks `evaluate` about one of Claude Code's tool calls."""

from plasticity.runtime.action import AFTER, BEFORE
from plasticity.runtime.evaluate import BROKEN, evaluate
from plasticity.runtime.triggers.finish import RAN
from plasticity.runtime.wire.claude import actions


class ToolCall:
    """Each method gives the numbers of the rules that match."""

    def __init__(self, index, tool, arguments, folder):
        self.index, (self.action,) = index, actions(tool, arguments, folder)

    def triggers(self):
        return evaluate(self.index, BEFORE, self.action).get(BROKEN, [])

    def errors(self, output, failed):
        self.action.output, self.action.failed = output, failed
        return evaluate(self.index, AFTER, self.action).get(BROKEN, [])

    def checks(self):
        return evaluate(self.index, AFTER, self.action).get(RAN, [])
