"""The sound card: PortAudio and the live microphone.

It imports neither `hearing` nor `speaking`.
"""
