"""The names of what can be trained, and how. The command reads them without loading torch."""

from enum import StrEnum


class Network(StrEnum):
    COMPACT = "compact"
    PAPER = "paper"


class Method(StrEnum):
    GUIDED = "guided"
    """KI-DQN that explores through the guard, and also learns marks and the chance of a grasp."""
    KI_DQN = "ki-dqn"
    """As published: it explores anywhere, and the object's mask only zeroes Q off it."""
    DQN = "dqn"
    """The same without the mask."""
