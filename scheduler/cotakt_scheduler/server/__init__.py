"""The gRPC service and the board, the hosting of live sites, and their stores."""
