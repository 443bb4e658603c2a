"""Sharing memory through files in the repository."""
