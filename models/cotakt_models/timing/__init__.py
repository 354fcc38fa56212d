"""The timing rules, read straight from a problem's messages, in epoch seconds.

This is for code that looks at a few tasks or must start quickly: it compiles nothing, and imports neither
NumPy nor numba. The solvers have the same rules over arrays, in `instance`.
"""

from cotakt_models.timing.site import SiteTiming

__all__ = ["SiteTiming"]
