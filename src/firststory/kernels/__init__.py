"""How kernels are compiled and cached, and the hashes that they share. Only `hashes` works without numba."""
