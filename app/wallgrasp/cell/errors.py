"""Why the cell refuses a command. Each text names the cause and the mend."""


class ConflictError(Exception):
    """The command does not fit the cell as it is now."""


class LatchedError(ConflictError):
    """The cell is stopped until an operator resets it."""


class BusyError(ConflictError):
    """The arm is moving, or about to."""


class VoidProposalError(ConflictError):
    """The proposal is used, expired, replaced or offers no Motion."""


class UnsafeError(ConflictError):
    """The checks between an approval and its motion failed."""


class NotFittedError(ConflictError):
    """The command needs a device that this cell does not have."""


class LockedError(ConflictError):
    """A real arm lacks something that it needs before it may grasp."""


class CameraMovedError(ConflictError):
    """The camera is no longer where it was calibrated, or cannot show that it is."""


class NotParkedError(ConflictError):
    """The tool must be recovered first."""


class NotFoundError(Exception):
    """No such proposal, picture or run."""


class StorageError(Exception):
    """The data directory cannot be read or written."""
