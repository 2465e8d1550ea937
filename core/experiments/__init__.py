"""Recipes, running them, comparing the results, and their history."""
