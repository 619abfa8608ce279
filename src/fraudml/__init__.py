"""Ranked, explained fraud predictions. The commands are functions of `fraudml.api`."""

import os

# Spinning OpenMP threads make small fits a hundred times slower while the cores are busy.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
