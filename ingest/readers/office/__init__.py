"""Word-processor files, and the packages that office formats share."""
