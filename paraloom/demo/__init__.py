"""The whole road on made-up news, with no network."""
