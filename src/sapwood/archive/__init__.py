"""Moving memory in and out as files."""
