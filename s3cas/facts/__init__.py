"""Medications with their dose, and measurements with their value."""
