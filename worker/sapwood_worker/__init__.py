"""The background worker: one per user, started on demand."""
