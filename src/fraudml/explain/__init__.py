"""SHAP values and per-firm reasons."""
