"""How Sapwood is doing: status, checks and repair."""
