"""How a step of calibration refuses its data."""


class PoorDataError(Exception):
    """The touches or the picture cannot be trusted. Its text gives the reason and the mend."""
