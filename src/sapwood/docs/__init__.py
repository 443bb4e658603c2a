"""The project's Markdown: reading, splitting and keeping it in sync."""
