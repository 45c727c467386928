"""Sentences: hypotheses in plain language, definitions, claims and their scopes."""
