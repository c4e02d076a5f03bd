"""The panel in real Chromium, in each of its three hosts."""
