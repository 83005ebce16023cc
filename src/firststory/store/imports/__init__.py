"""Imports: the log of what each did, and undoing one."""
