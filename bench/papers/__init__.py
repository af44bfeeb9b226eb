"""Repeats the experiments of both papers on folders of speech and music."""
