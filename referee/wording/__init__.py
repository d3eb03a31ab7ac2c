"""Every sentence and name, in each language."""
