"""The family's pages. The routes are internal: only the pages in static/ may rely on them."""
