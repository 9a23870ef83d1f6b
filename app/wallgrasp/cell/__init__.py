"""The cell's life: proposals, approvals, runs, the stop latch and the history."""
