"""Training the KI-DQN in the simulator, and measuring how well it grasps."""
