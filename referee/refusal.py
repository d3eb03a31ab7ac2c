"""An error that can be told in any of the languages."""

from cocotaki.referee.edition import rulebook
from cocotaki.referee.errors import InputError
from cocotaki.referee.messages import Messages


class Refusal(InputError):
    """An everyday slip, which the pages explain in the family's language."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values
        super().__init__(self.told(Messages(rulebook())))

    def told(self, messages: Messages) -> str:
        return messages.text(self.key, **self.values)
