"""Pick up flat things too wide for the gripper by shovelling them against a wall."""
