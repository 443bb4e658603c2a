"""Facts that people state, and the rules that keep memory small and true."""
