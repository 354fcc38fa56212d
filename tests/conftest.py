import os

# A kernel that reads past an array then fails its test, where it might have passed by luck.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
