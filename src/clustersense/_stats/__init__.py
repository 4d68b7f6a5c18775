"""The statistics that every score is a formula over, each beside its kernel."""
