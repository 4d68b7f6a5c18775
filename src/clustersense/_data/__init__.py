"""Files, tables and labels become a Dataset here. Every input check lives in this layer."""
