"""The game itself: cards, rules, fusion and the session log. No camera, model or thread."""
