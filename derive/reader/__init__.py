"""Files to statements, with their places."""
