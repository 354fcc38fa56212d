"""Kernels that only compiled code calls. This leans on numba's internals, so its minor version is pinned.

Numba would optimise each one and turn it into machine code, together with all that it calls, and once for
each width of integer passed in. Doing so only for the kernels that Python calls cuts the first-ever
compilation of both searches and the network from 141 s of CPU, with plain `njit`, to 40 s. It gains nothing
at run time: 200,000 annealing moves take 0.21 s either way.
"""

from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _Ingredient(JITCodeLibrary):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Pipeline(Compiler):
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        super().__init__(typing, target, _Ingredient(target.codegen(), "kernel"), *rest)
        self.state.flags.no_compile = True


class InnerKernel(CPUDispatcher):
    def __init__(self, function: Any, **options: Any) -> None:
        options |= {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        widened = (types.int64 if isinstance(a, types.Integer) else types.unliteral(a) for a in arguments)
        return super().get_call_template(tuple(widened), keywords)

    def add_overload(self, compiled: Any) -> None:
        compiled = compiled._replace(entry_point=compiled.fndesc)
        self.targetctx.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled

    def __call__(self, *arguments: object) -> None:
        raise TypeError(f"{self.__name__} can only be called from compiled code")
