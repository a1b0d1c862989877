"""Setting a case's documents beside each other, by keys and never pair by pair."""
