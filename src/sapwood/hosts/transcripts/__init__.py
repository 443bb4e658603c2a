"""Reading the session transcripts that hosts keep, as the events that hooks would have given."""
