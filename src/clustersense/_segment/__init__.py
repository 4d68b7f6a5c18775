"""Finding the segments: the natural groups, or the cuts that are easiest to explain."""
