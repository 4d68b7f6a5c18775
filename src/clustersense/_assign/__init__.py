"""Segments over time: save them, give them to new rows, and see whether they have drifted."""
