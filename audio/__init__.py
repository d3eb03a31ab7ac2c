"""Hearing and speaking: samples in, utterances out; sentences in, sound out."""
