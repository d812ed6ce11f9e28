"""Searches for the value of a setting at which a criterion begins to hold."""
