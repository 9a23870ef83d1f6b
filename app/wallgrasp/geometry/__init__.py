"""The workspace, the tool's shape and the Motions it makes. No sensors, no devices."""
