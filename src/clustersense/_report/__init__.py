"""Every question at once: the report."""
