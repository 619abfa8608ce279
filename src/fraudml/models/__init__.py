"""Every estimator, behind one registry."""
