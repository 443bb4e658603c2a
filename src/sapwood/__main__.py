"""`python -m sapwood`."""

from sapwood.cli.main import main

main()
