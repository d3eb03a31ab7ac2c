"""A browser as camera, microphone and speaker. It stamps what it captures on the rig's clock; see docs/phone.md."""
