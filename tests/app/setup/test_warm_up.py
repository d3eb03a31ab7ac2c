from cocotaki.app.setup.warm_up import WarmUp
from cocotaki.audio.hearing.acoustics import clipped


def test_each_poor_take_is_reported_as_it_is_made(bank, room):
    warm_up, faults = WarmUp(["Ann"], ["cow", "cat", "yak"]), []
    for take in (*bank["cow"][:2], clipped(bank["cat"][0]), bank["cat"][1] / 50, bank["cow"][2]):
        warm_up.hear(room(4, (1.5, take), noise=0.0002))
        faults.append(warm_up.fault)
    assert faults == [None, None, "clipped", "too-quiet", "too-alike"]

    warm_up.move(-1)
    assert (warm_up.prompt.call, warm_up.fault) == ("yak", None)
    assert warm_up.voices().calls == {"cow", "cat"}
