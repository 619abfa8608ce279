"""Splits, metrics, thresholds, calibration and statistical comparisons."""
