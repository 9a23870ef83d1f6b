"""Every network, in torch, and their weight files. Serving the shipped ones imports none of it."""
