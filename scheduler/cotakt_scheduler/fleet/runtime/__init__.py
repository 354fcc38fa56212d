"""`cotakt agent`: what runs on a robot. `agent.py` is its loop, and `body.py` what the robot provides."""
