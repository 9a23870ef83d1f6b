from tests.rehearsing import devices, hardware  # noqa: F401
