"""A conversation with no call around it: each prompt is played at once, and each action is recorded."""

from sayback.call import load_agent
from sayback.dialogue.conversation import Conversation
from sayback.dialogue.watchdog import Watchdog
from sayback.heard import Heard, Source
from sayback.verify.commands import Amend, Cancel, HandOff, Reopen, Run
from sayback.verify.ladder import Channels
from sayback.verify.prompts import Played, Prompt

PLACE, CAR, PLATE, NUMBER = DETAILS = [
    "I'm on I-95 northbound at exit 12 and my car won't start",
    "It's a blue Honda Civic",
    "4TRX882",
    "202 555 0123",
]


class Script:
    def __init__(self, *turns, agent=None, risk=0.0, status="recorded", stored=None, **channels):
        self.conversation = Conversation(
            agent or load_agent("roadside"), Channels(**channels), Watchdog(10, 900)
        )
        self.commands, self.risk, self.status, self.stored, self.t = [], risk, status, stored, 0.0
        self.reply = self._do(self.conversation.open())
        self.say(*turns)

    def say(self, *turns, source=Source.TYPED, **evidence):
        for text in turns:
            self.t += 10
            heard = Heard(text, self.t, self.t + 1, source, **{"risk": self.risk, **evidence})
            self.reply = self._do(self.conversation.hear(heard))
        return self.reply

    def speak(self, *turns, **evidence):
        return self.say(*turns, source=Source.SPEECH, **evidence)

    def of(self, kind):
        return [command for command in self.commands if isinstance(command, kind)]

    def slot(self, name):
        return self.conversation.desk.gate.form[name]

    @property
    def dispatched(self):
        (run,) = self.of(Run)
        return run.arguments

    def _do(self, commands):
        said, talk = [], self.conversation
        for command in commands:
            self.commands.append(command)
            match command:
                case Prompt():
                    said.append(command.text)
                    self.commands += talk.played(
                        Played(command, len(command.parts), command.text, self.t, self.t, self.t)
                    )
                case Run() | Amend() | Cancel():
                    said.append(self._do(talk.acted(command, self.status, "123456", None, self.t)))
                case Reopen():
                    said.append(
                        self._do(
                            talk.reopened(self.stored if command.reference == "123456" else None, self.t)
                        )
                    )
                case HandOff():
                    said.append(self._do(talk.left_for_a_call_back(command.reason, self.t, stored=True)))
        return " ".join(said)
