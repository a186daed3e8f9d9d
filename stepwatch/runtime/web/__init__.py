"""The browser's pages and their HTTP API. Nothing is imported here, so that `report --html` needs no web framework."""
