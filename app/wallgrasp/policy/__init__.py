"""The network, its weight files, and the planner that turns a Frame into guarded actions."""
