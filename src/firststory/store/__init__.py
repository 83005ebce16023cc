"""The monitor's SQLite file. All SQL lives in this package, as functions that take a `Database`."""
