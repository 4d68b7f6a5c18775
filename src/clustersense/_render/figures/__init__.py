"""Matplotlib figures. They use no pyplot, and are made within `svg.own_style`, on any thread.

Pages refer to these functions even for a terminal, which draws none. So Matplotlib, which is slow
to load, is imported only inside them, and by `svg`, which is itself imported late.
"""
