"""Learning from the transcripts of sessions that ran before Sapwood was there."""
