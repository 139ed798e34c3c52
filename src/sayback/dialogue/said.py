"""What the agent has lately said, for "repeat that", and what it still owes the caller."""

from sayback.dialogue import lines
from sayback.verify.commands import Command, Consult
from sayback.verify.prompts import Played, Prompt, notice

MOST_REPAYMENTS = 3


class Said:
    def __init__(self) -> None:
        self.reply: list[Prompt] = []
        self.line = ""
        """The last line, cut to what was played."""
        self._owed: tuple[str, ...] = ()
        self._repayments = 0

    def queued(self, commands: list[Command], *, same_reply: bool) -> None:
        prompts = [command for command in commands if isinstance(command, Prompt)]
        if same_reply:
            self.reply = [*self.reply, *prompts]
        elif any(prompt.text not in lines.ASIDES for prompt in prompts) or any(
            isinstance(command, Consult) for command in commands
        ):
            self.reply = prompts

    def played(self, played: Played) -> None:
        self._owed += played.prompt.parts[played.parts : played.prompt.protected]
        self.line = played.text or self.line

    def repay(self, coming: list[Command]) -> list[Command]:
        """The parts of a notice that were cut off, unless the whole reply is about to be repeated."""
        owed, self._owed = self._owed, ()
        if not owed or any(command in self.reply for command in coming):
            return []
        self._repayments += 1
        return [notice(*owed, protected=self._repayments < MOST_REPAYMENTS)]
