"""The web app: its routes, pages and server."""
