"""Side-by-side benchmarks. Run each as `python -m benchmarks.<name>` on an idle machine."""
