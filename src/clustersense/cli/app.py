"""The application that the commands join. A command's signature and docstring are its help."""

from cyclopts import App, Parameter

import clustersense as cs

app = App(
    name="clustersense",
    help=cs.__doc__,
    version=cs.__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
)
