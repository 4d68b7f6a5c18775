"""Matplotlib figures. They use no pyplot and no global state, so any thread may draw them."""
