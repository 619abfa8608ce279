"""Ranked, explained fraud predictions. The commands are functions of `fraudml.api`."""
