"""A RealSense depth camera, or a recording of one."""
