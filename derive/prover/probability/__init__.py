"""Tactics for expectations and probabilities."""
