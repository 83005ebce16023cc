"""How this project compiles its hot loops. Importing this module loads numba, which is slow."""

import logging
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit
from numba.core import cgutils, codegen, event, types
from numba.core.compiler import Compiler
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from firststory.kernels import cache, on_first_compile

Array: TypeAlias = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])
int64 = cast(Callable[[Any], int], np.int64)
"""Wrap a constant argument in this, or numba compiles the callee once more for that very value."""
unsigned = cast(Callable[[Any], int], np.uint64)
"""Wrap an index in this in the hottest loops, to spare numba's check for a negative one."""
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: F) -> F:
    """Compile a loop that Python calls. It fills arrays that its caller allocated.

    Without allocation numba needs no reference counts, which halves the time to compile and speeds up calls.
    """
    compiled = njit(nogil=True, **OPTIONS)(function)
    compiled._cache = cache.KernelCache(function)
    return cast(F, compiled)


class _StepLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A step runs only inside kernels, so it is optimised and turned into machine code there, and not alone as well."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for shared, own in zip(self._shared_module.functions, self._final_module.functions, strict=True):
            if not own.is_declaration:
                own.linkage = "available_externally"
            if shared.linkage.name == "external" and not shared.is_declaration:
                shared.linkage = "linkonce_odr"


class _StepCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _StepLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


STEP_OPTIONS = OPTIONS | {"forceinline": True, "pipeline_class": _StepCompiler}


def step(function: F) -> F:
    """Mark a plain function that kernels may call. From Python it runs uncompiled."""
    return cast(F, register_jitable(**STEP_OPTIONS)(function))


def _prefetch(_context: Any, array: Any, row: Any) -> tuple[Any, Callable[..., None]]:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        rows = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(rows, [context.cast(builder, arguments[1], row, types.intp)])
        values = [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]  # read, keep, data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values)

    return types.none(array, row), generate


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))
"""In a kernel, start loading a row that will soon be read. Any row is safe, and no result depends on it."""


def grown(array: Array, size: int, factor: int = 2) -> Array:
    """The array itself if it has `size` rows, else a zero-padded copy with room to spare."""
    if len(array) >= size:
        return array
    larger = np.zeros((max(size, factor * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class _CompileNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("firststory"):
            self.said = True
            log = logging.getLogger("firststory")
            if not cache.is_writable():
                log.warning("Compiling for this run. To keep the result, set NUMBA_CACHE_DIR to a writable folder.")
                return
            log.warning("Compiling for this machine. It happens once, on first use.")
            if on_first_compile:
                on_first_compile[-1]()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
