"""Forgetting: removing a memory and its words from every file that Sapwood keeps."""
