"""Reads logs that follow cases, such as patients or orders, through their activities."""
