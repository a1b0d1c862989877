"""What is stored of files: readings, parts, kinds, pictures, and which have gone."""
