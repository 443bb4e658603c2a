"""`sapwood ui`: a local page to see and curate memory."""
