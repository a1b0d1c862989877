"""`python -m sourcemark`."""

from sourcemark.cli import main

main()
