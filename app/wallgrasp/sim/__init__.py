"""The simulated cell: MuJoCo physics, seeded suites of scenes and an RGB-D camera model."""
