"""The two networks that ask whether each call sounds in each frame of a mixture. train_spotter.py trains them.

Both read the hearing head's `sounds` and `kinds`, and give log odds.
"""

import torch
from torch import nn
from torch.nn import functional

from cocotaki.audio.hearing.encoder import KINDS, OTHER_CALL, SPOTTED, TELLING_FRAMES

SOUND_SIZE = 128
_SPOTTER_WIDTH, _MATCHER_WIDTH = 96, 24
_FIRST_CALL = KINDS.index(OTHER_CALL)
_RARE = -4  # where the log odds start


class Context(nn.Module):
    """A residual convolution over (..., frame, value)."""

    def __init__(self, width: int, step: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.step, self.mix, self.dropout = step, nn.Linear(3 * width, width), dropout

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        step = self.step
        padded = functional.pad(functional.dropout(hidden, self.dropout, self.training), (0, 0, step, step))
        around = torch.cat([padded[..., : -2 * step, :], padded[..., step:-step, :], padded[..., 2 * step :, :]], -1)
        return hidden + functional.relu(self.mix(around))


class Spotter(nn.Module):
    """For what needs no teaching: (mixture, frame, value) in, and (mixture, SPOTTED, frame) out."""

    def __init__(self) -> None:
        super().__init__()
        self.inlet = nn.Linear(SOUND_SIZE + len(KINDS), _SPOTTER_WIDTH)
        self.context = nn.Sequential(*(Context(_SPOTTER_WIDTH, step, 0.15) for step in (1, 2, 4, 8)))
        self.outlet = nn.Linear(_SPOTTER_WIDTH, len(SPOTTED))

    def forward(self, sounds: torch.Tensor, kinds: torch.Tensor) -> torch.Tensor:
        hidden = self.context(self.inlet(torch.cat([6 * sounds, 2 * kinds.sqrt()], -1)))
        return self.outlet(hidden).transpose(1, 2) + _RARE


class Matcher(nn.Module):
    """For taught calls. It sees how alike frames are and not the frames themselves, so it serves any language."""

    def __init__(self) -> None:
        super().__init__()
        self.inlet = nn.Linear(TELLING_FRAMES + 3, _MATCHER_WIDTH)
        self.gist, self.gist_of_take = nn.Linear(4, _MATCHER_WIDTH), nn.Linear(4, _MATCHER_WIDTH)
        self.each_take = nn.Sequential(*(Context(_MATCHER_WIDTH, step) for step in (1, 3, 6)))
        self.gather = nn.Linear(2 * _MATCHER_WIDTH, _MATCHER_WIDTH)
        self.rivals = nn.Linear(_MATCHER_WIDTH, _MATCHER_WIDTH)
        self.each_call = nn.Sequential(*(Context(_MATCHER_WIDTH, step) for step in (1, 4, 10)))
        self.outlet = nn.Linear(_MATCHER_WIDTH, 1)

    def forward(
        self, sounds: torch.Tensor, kinds: torch.Tensor, take_sounds: torch.Tensor, take_kinds: torch.Tensor
    ) -> torch.Tensor:
        """Takes are (call, take, telling frame, value) and (call, take, kind). It gives (mixture, call, frame)."""
        alike = torch.einsum("qtd,cnsd->qcnts", sounds, take_sounds)
        if self.training:
            # The head was trained on these voices. Others come out less alike, by an amount that is not known.
            alike = alike * (1 - 0.2 * torch.rand(len(alike), 1, 1, 1, 1, device=alike.device))
        nearest = alike.amax(dim=-1, keepdim=True)
        lead = nearest - nearest.amax(dim=(1, 2), keepdim=True)
        agreement = torch.einsum("qtk,cnk->qcnt", kinds.sqrt(), take_kinds.sqrt())[..., None]
        hidden = self.inlet(torch.cat([4 * alike - 1, 8 * nearest - 3, 8 * lead + 1, agreement], -1))
        hidden = hidden + self.gist(_gist(kinds))[:, None, None] + self.gist_of_take(_gist(take_kinds))[:, :, None]
        hidden = self.each_take(functional.relu(hidden))
        hidden = functional.relu(self.gather(torch.cat([hidden.amax(dim=2), hidden.mean(dim=2)], -1)))
        hidden = hidden + self.rivals(hidden.amax(dim=1, keepdim=True))
        return self.outlet(self.each_call(hidden))[..., 0] + _RARE


def _gist(kinds: torch.Tensor) -> torch.Tensor:
    """Quiet, noise, talk or any call."""
    return torch.cat([kinds[..., :_FIRST_CALL], kinds[..., _FIRST_CALL:].sum(dim=-1, keepdim=True)], -1)
