"""The network that asks whether each taught call sounds in each frame of a mixture. train_matcher.py trains it.

It reads the hearing head's `sounds` and `kinds`, and gives log odds.
"""

import torch
from torch import nn
from torch.nn import functional

from cocotaki.audio.hearing.encoder import KINDS, OTHER_CALL, TELLING_FRAMES

SOUND_SIZE = 128
_WIDTH = 24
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


class Matcher(nn.Module):
    """It sees how alike frames are and not the frames themselves, so it serves any language."""

    def __init__(self) -> None:
        super().__init__()
        self.inlet = nn.Linear(TELLING_FRAMES + 3, _WIDTH)
        self.gist, self.gist_of_take = nn.Linear(4, _WIDTH), nn.Linear(4, _WIDTH)
        self.each_take = nn.Sequential(*(Context(_WIDTH, step) for step in (1, 3, 6)))
        self.gather = nn.Linear(2 * _WIDTH, _WIDTH)
        self.rivals = nn.Linear(_WIDTH, _WIDTH)
        self.each_call = nn.Sequential(*(Context(_WIDTH, step) for step in (1, 4, 10)))
        self.outlet = nn.Linear(_WIDTH, 1)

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
