"""Who is reading, which decides whether they get advice and how its options are spelt."""

from dataclasses import dataclass

from clustersense._utils.notices import Notice, Part, Spelling, in_python, spell_out


@dataclass(frozen=True)
class Audience:
    spell: Spelling | None  # None for someone who did not make the call, and cannot change it

    def message(self, notice: Notice) -> str:
        return notice.message(self.spell) if self.spell else notice.fact

    def advice(self, *parts: Part) -> str:
        return spell_out(parts, self.spell) if self.spell else ""


READER = Audience(None)  # of a saved report
PYTHON_CALLER = Audience(in_python)
