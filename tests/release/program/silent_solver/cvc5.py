"""Stands in for cvc5 and has no opinion on any goal, so that `recheck` is the replay alone."""

from types import SimpleNamespace

InputLanguage = SimpleNamespace(SMT_LIB_2_6=None)
TermManager = object


class Solver:
    def __init__(self, terms):
        self.script = ""

    def setOption(self, name, value):
        pass

    def checkSat(self):
        is_probe = self.script.endswith(")(assert false)")
        return SimpleNamespace(isUnsat=lambda: is_probe, isSat=lambda: False)


class InputParser:
    def __init__(self, solver):
        self.solver = solver

    def setStringInput(self, language, script, name):
        self.solver.script = script

    def nextCommand(self):
        return SimpleNamespace(isNull=lambda: True)
