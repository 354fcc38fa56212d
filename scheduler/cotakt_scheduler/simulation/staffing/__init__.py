"""The search for the least staff or robots that meet service levels."""
