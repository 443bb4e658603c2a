"""Each agent host's hook payloads, replies and transcripts, turned into our own events."""
