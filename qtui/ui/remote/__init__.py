"""What it takes to be at home over SSH. Every workaround for Textual is in this folder."""
