"""The default method: the linker reads the archive both ways, and a second network settles what it found."""
