"""The default method: a learned linker over all the evidence."""
