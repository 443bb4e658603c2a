"""Sentence embeddings: finding the model, running it, and the process that holds it."""
