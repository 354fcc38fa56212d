"""Loads the package `cotakt` from the full install if there is one, and else from `cotakt_client/`.

`cotakt_client.pth` shows that folder to type checkers. This module also works where `.pth` files are not
read, as after `pip install --target`.
"""

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

_folders = [*sys.path, str(Path(__file__).with_name("cotakt_client"))]
_specs = (PathFinder.find_spec(__name__, [folder]) for folder in _folders)
_package = next(spec for spec in _specs if spec and spec.origin and spec.submodule_search_locations)
sys.modules[__name__] = module_from_spec(_package)
_package.loader.exec_module(sys.modules[__name__])
