"""Stores, resumes and deletes episodes, and adds up what they spend."""
