"""Real changes between two releases, played as a scripted model, honestly and with a shortcut."""
