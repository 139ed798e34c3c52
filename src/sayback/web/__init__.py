"""The routes and the page."""
