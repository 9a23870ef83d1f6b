"""What requests and answers look like. Degrees appear here and nowhere below."""
