"""The gRPC contract of Cotakt and a thin client for it."""
