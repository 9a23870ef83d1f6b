"""A Motion offered to the operator."""

from datetime import datetime
from enum import StrEnum

from wallgrasp.wire.prediction import Answer, MotionStep, Prediction


class Kind(StrEnum):
    """What a proposal, and the run that it becomes, sets out to do."""

    GRASP = "grasp"
    POKE = "poke"
    RECOVERY = "recovery"
    ACTIVATION = "activation"
    PARK = "park"
    TOUCH_TEST = "touch_test"


class Offer(Answer):
    """What every proposal has, whatever its kind."""

    id: str
    kind: Kind
    approvable: bool
    """False when the look found nothing safe to do."""
    expires_at: datetime
    expires_in_s: int
    """The same moment, for callers whose clock differs from the server's."""


class ProposedPrediction(Prediction, Offer):
    """A Prediction that an operator may approve once."""


class ProposedMotion(Offer):
    """A Motion that rests on no Prediction, which an operator may approve once."""

    reason: str
    """What it will do."""
    motion: list[MotionStep]
