"""What the learned policy is measured against."""
