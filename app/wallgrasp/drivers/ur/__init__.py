"""A UR arm over RTDE, with a Robotiq 2F behind its controller."""
