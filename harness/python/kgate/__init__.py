"""Counts what GPU code does, and fails the build when it gets worse."""
