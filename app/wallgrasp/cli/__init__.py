"""The wallgrasp command."""
