"""Making groups and measuring the borders between them: what validation and search share."""
