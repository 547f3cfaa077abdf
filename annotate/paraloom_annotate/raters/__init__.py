"""The people who rate: their invitations, their standing, and the words that they read."""
