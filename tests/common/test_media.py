import struct
import wave

from cocotaki.common.media import open_media


def test_a_tag_that_is_not_utf8_does_not_stop_a_file_from_opening(tmp_path):
    path = tmp_path / "moo.wav"
    with wave.open(str(path), "wb") as clip:
        clip.setparams((1, 2, 16_000, 0, "NONE", ""))
        clip.writeframes(bytes(3200))
    artist = "Jürgen\0\0".encode("cp1252")
    tags = b"INFOIART" + struct.pack("<I", len(artist)) + artist
    plain = path.read_bytes()
    body = plain[8:36] + b"LIST" + struct.pack("<I", len(tags)) + tags + plain[36:]
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    with open_media(str(path)) as container:
        assert container.metadata["artist"].endswith("rgen")
        assert sum(frame.samples for frame in container.decode(audio=0)) == 1600
