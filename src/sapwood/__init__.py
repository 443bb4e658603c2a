"""Memory for coding agents."""
