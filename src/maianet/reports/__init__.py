"""Scores made into tables and pages."""
