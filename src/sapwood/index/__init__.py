"""The vector index: Chroma, in a child process or on a server, always rebuildable from the store."""
