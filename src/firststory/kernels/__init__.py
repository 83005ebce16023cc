"""How kernels are compiled and cached, and the hashes that they share. Only `hashes` works without numba."""

from collections.abc import Callable

on_first_compile: list[Callable[[], None]] = []
"""The last of these is called when this process first has to compile. It is here so that adding one loads no numba."""
