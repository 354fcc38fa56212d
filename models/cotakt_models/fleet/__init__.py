"""The policy that a robot follows without the server. Only `network` and its users import torch."""
