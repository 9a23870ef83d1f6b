"""What a camera, a robot and a simulator must offer, and how a Motion runs on any robot."""
