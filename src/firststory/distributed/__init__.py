"""The stages of `analyze` and `cluster`, mapped over a Dask cluster."""
