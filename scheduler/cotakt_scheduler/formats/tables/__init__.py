"""Workbooks and folders of CSV files: one table for each list, laid out as a planner would."""
