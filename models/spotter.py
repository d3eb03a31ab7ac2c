"""The two networks that ask whether each call sounds in each frame of a mixture. train_spotter.py trains them."""

import torch
from torch import nn
from torch.nn import functional

from cocotaki.audio.hearing.encoder import SPOTTED, TELLING_FRAMES

WIDTH = 288
PLAIN, DEEP, GIST = 96, 64, 3  # the parts of a frame's marks
_MATCH_WIDTH = 48


class Context(nn.Module):
    """A residual convolution over (..., frame, value), written as a product so that its weights can be quantised."""

    def __init__(self, width: int, step: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.step, self.mix, self.dropout = step, nn.Linear(3 * width, width), nn.Dropout(dropout)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        step = self.step
        padded = functional.pad(self.dropout(hidden), (0, 0, step, step))
        around = torch.cat([padded[..., : -2 * step, :], padded[..., step:-step, :], padded[..., 2 * step :, :]], -1)
        return hidden + functional.gelu(self.mix(around))


class Marker(nn.Module):
    """From Whisper's layers, the log odds of each of SPOTTED, and marks that talk over a call barely changes."""

    def __init__(self, mean: torch.Tensor, spread: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.dropout = nn.Dropout(0.15)
        self.inlet = nn.Linear(4 * 384, WIDTH)
        self.near = nn.Sequential(*(Context(WIDTH, step, 0.15) for step in (1, 2)))
        self.far = nn.Sequential(*(Context(WIDTH, step, 0.15) for step in (4, 8, 2)))
        # Linear, so that it keeps what it knows of sounds that no training voice made.
        self.plain = nn.Linear(4 * 384, PLAIN, bias=False)
        self.deep = nn.Linear(WIDTH, DEEP)
        self.spotted = nn.Linear(WIDTH, len(SPOTTED))

    def forward(self, layers: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        layers = self.dropout(((layers - self.mean) / self.spread).flatten(-2))
        near = self.near(functional.gelu(self.inlet(layers)))
        spotted = self.spotted(self.far(near))
        plain, deep = (functional.normalize(marks, dim=-1) for marks in (self.plain(layers), self.deep(near)))
        return spotted, torch.cat([plain, deep, spotted[..., :GIST].detach().sigmoid()], -1)


def likenesses(marks: torch.Tensor, takes: torch.Tensor) -> list[torch.Tensor]:
    """Each frame against each telling frame, by either kind of mark: (family, mixture, call, take, frame, telling)."""
    parts = (slice(0, PLAIN), slice(PLAIN, PLAIN + DEEP))
    return [torch.einsum("bqtd,bcnsd->bqcnts", marks[..., part], takes[..., part]) for part in parts]


class Matcher(nn.Module):
    """The log odds that each taught call sounds in each frame.

    It sees how alike frames are and not the frames themselves, so it serves calls of any language.
    """

    def __init__(self) -> None:
        super().__init__()
        self.inlet = nn.Linear(2 * TELLING_FRAMES + 2, _MATCH_WIDTH)
        self.gist, self.gist_of_take = nn.Linear(GIST, _MATCH_WIDTH), nn.Linear(GIST, _MATCH_WIDTH)
        self.each_take = nn.Sequential(*(Context(_MATCH_WIDTH, step) for step in (1, 2, 4, 8)))
        self.gather = nn.Linear(2 * _MATCH_WIDTH, _MATCH_WIDTH)
        self.rivals = nn.Linear(_MATCH_WIDTH, _MATCH_WIDTH)
        self.each_call = nn.Sequential(*(Context(_MATCH_WIDTH, step) for step in (1, 4, 10)))
        self.outlet = nn.Linear(_MATCH_WIDTH, 1)

    def forward(self, marks: torch.Tensor, takes: torch.Tensor) -> torch.Tensor:
        """(family, mixture, frame, mark) and (family, call, take, telling, mark) to (family, mixture, call, frame)."""
        alike = likenesses(marks, takes)
        nearest = [each.amax(dim=-1, keepdim=True) for each in alike]
        hidden = self.inlet(3 * torch.cat([*alike, *nearest], -1))
        hidden = hidden + self.gist(marks[..., -GIST:])[:, :, None, None]
        hidden = hidden + self.gist_of_take(takes[..., -GIST:].mean(dim=-2))[:, None, :, :, None]
        hidden = self.each_take(functional.gelu(hidden))
        hidden = functional.gelu(self.gather(torch.cat([hidden.amax(dim=3), hidden.mean(dim=3)], -1)))
        hidden = hidden + self.rivals(hidden.amax(dim=2, keepdim=True))
        return self.outlet(self.each_call(hidden))[..., 0] - 4
