"""Synthetic data, training recipes, export and evaluation."""
