"""The default method: the linker runs forwards and backwards, and a second network merges the groups that it found."""
