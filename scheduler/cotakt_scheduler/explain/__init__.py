"""Answers questions about a plan, each as data with a plain sentence."""
