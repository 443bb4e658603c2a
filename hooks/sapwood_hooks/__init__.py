"""The fail-open scripts that agent hosts run."""
