"""The board: pages for a browser, served beside gRPC with the same site logic, tokens and roles."""
