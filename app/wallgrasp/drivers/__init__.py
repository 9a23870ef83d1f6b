"""Real devices. Each vendor's library runs in a child process that may hang or crash freely."""
