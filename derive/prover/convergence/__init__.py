"""Limits of probabilities and expectations, and the modes of convergence."""
