"""What an action shows."""
