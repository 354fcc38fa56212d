"""Connects a robot's controller to its body, its disk, the radio and the server."""
