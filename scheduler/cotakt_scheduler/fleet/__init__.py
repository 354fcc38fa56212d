"""What robots run, so that they keep working without the server."""
