"""The invented market."""
