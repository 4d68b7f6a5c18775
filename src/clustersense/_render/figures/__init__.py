"""Matplotlib figures. They use no pyplot and no global state, so any thread may draw them.

Pages refer to these functions even for a terminal, which draws none. So Matplotlib, which is slow
to load, is imported only inside them, and by `svg`, which is itself imported late.
"""
