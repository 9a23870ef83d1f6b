"""The simulated world behind the vendors' protocols, so that the real drivers need no hardware."""
