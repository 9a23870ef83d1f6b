"""The maths of calibration: touches and pictures in, poses and their errors out."""
