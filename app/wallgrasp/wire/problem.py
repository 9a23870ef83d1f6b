"""How every error is told: an RFC 9457 problem document."""

from wallgrasp.wire.prediction import Answer


class Problem(Answer):
    type: str
    """A stable name for the kind of error; `about:blank` where the status says it all."""
    title: str
    status: int
    detail: str
    """The cause, and the mend."""
