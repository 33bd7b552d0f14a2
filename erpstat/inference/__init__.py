"""Tests of a design's terms, one method a file."""
