"""Opens sound, video and streams the same way under every release of PyAV."""

from typing import Any, BinaryIO

import av

# Recorders write their tags in any encoding. Before PyAV 19 that is an error unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_media(source: str | BinaryIO, **settings: Any) -> av.container.InputContainer:
    """`settings` are those of `av.open`."""
    return av.open(source, "r", **_ANY_TAGS, **settings)
