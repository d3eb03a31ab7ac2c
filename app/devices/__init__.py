"""Where pictures and sound come from: the rig of live devices, its clock, recordings, and staying awake.

From `app` it may import only `storage`.
"""
