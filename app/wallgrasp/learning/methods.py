"""The names of what can be trained, and how. The command reads them without loading torch."""

from enum import StrEnum


class Network(StrEnum):
    GUIDED = "guided"
    COMPACT = "compact"
    PAPER = "paper"


class Method(StrEnum):
    KI_DQN = "ki-dqn"
    """The object's mask holds Q at zero off it."""
    DQN = "dqn"
    """The same without the mask."""


class Skill(StrEnum):
    GRASP = "grasp"
    POKE = "poke"
