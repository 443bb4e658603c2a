"""What an agent or a person is told: the brief, hints and search results."""
