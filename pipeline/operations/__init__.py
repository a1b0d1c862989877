"""What a user can ask for: a module for each command, in the same subfolders as the commands."""
