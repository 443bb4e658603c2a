"""The Python API: a branching vector store in a folder, with no hooks, git or worker."""
