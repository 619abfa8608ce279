"""Prefect flows, which only sequence functions of the other packages."""
