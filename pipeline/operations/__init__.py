"""What a user can ask for: a module for each command, grouped as the commands are."""
