"""Calibrating a cell step by step, and holding it to the result."""
