"""Stores, resumes and merges the state of a count."""
