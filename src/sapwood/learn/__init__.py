"""Learning from sessions: what failed, what fixed it, and how the project is tested and built."""
