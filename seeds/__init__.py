"""The dbt seeds, shipped as package data."""
