"""A rule of at most four conditions that finds a cluster's rows, in words and in SQL."""
