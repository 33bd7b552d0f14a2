"""Readers for the files that labs hand over."""
