"""Choosing a model by each method, and what the choice rests on."""
