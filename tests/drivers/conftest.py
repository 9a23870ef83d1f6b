from tests.emulated import emulated, emulated_cell  # noqa: F401
