"""The command line and the running table."""
