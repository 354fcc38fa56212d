"""How fast people and robots really are: hidden from every policy but the oracle.

The model is unlike the proficiency filter's on purpose. Learning is hyperbolic in the time itself, forgetting
is exponential and has no grace, and the noise has mishaps, good and bad days and fatigue in it.
"""

import math
from dataclasses import dataclass

from cotakt.v1 import People, Robots
from cotakt_sim.scenarios.expansion import DAY
from cotakt_sim.world.random_streams import AttemptDraws, stream

EXPERIENCE_SPREAD, EXCESS_SPREAD, HALVING_SPREAD, NOISE_SPREAD = 1.0, 0.4, 0.8, 0.25
TIRING_SECONDS, RESTING_SECONDS = 7200, 2700


@dataclass(slots=True)
class _Skill:
    talent: float
    excess: float
    halving: float
    practice: float
    last: int


class Person:
    def __init__(
        self, name: str, traits: People, seed: int | str, start: int, own_seed: int | str | None = None
    ) -> None:
        """With `own_seed`, `seed` decides only their good and bad days."""
        self.traits, self._start = traits, start
        self._key, self._day_key = (seed if own_seed is None else own_seed, name), (seed, name)
        random = stream(*self._key)
        self._talent = random.gauss()
        self._noise = traits.noise * math.exp(NOISE_SPREAD * random.gauss())
        self._forgetting_rate = math.log(2) / traits.forgetting.seconds
        self._mishaps, self._fatigue = traits.mishaps, traits.fatigue
        self._skills: dict[str, _Skill] = {}
        self._day, self._day_factor = 0, 1.0
        self._fatigue_level, self._last_end = 0.0, start

    def experience(self, kind: str) -> float:
        return self._skill(kind).practice

    def usual_factor(self, kind: str, now: int, ahead: int = 0) -> float:
        """The true curve: the next task's median time, or that after `ahead` more, over the standard."""
        skill = self._skill(kind)
        practice = skill.practice * math.exp(self._forgetting_rate * (skill.last - now)) + ahead
        return skill.talent * (1 + skill.excess / (1 + practice / skill.halving))

    def variation(self, now: int, draws: AttemptDraws) -> float:
        """One task's time over the usual."""
        if (day := now // DAY) != self._day:
            self._day = day
            self._day_factor = math.exp(self.traits.day_spread * stream(*self._day_key, day).gauss())
        fatigue = (1 + self._fatigue * self._fatigue_level_at(now)) / (1 + self._fatigue / 2)
        mishap = 2 - draws.mishap / self._mishaps / 2 if draws.mishap < self._mishaps else 1.0
        return self._day_factor * fatigue * mishap * math.exp(self._noise * draws.noise)

    def practise(self, kind: str, end: int, worked: int) -> None:
        skill = self._skill(kind)
        skill.practice = skill.practice * math.exp(self._forgetting_rate * (skill.last - end)) + 1
        skill.last = end
        before = self._fatigue_level_at(end - worked)
        self._fatigue_level, self._last_end = 1 - (1 - before) * math.exp(-worked / TIRING_SECONDS), end

    def _fatigue_level_at(self, time: int) -> float:
        return self._fatigue_level * math.exp(-abs(self._last_end - time) / RESTING_SECONDS)

    def _skill(self, kind: str) -> _Skill:
        if (skill := self._skills.get(kind)) is None:
            traits, normal = self.traits, stream(*self._key, kind).gauss
            experience = traits.experience_by_type.get(kind, traits.experience)
            skill = self._skills[kind] = _Skill(
                math.exp(traits.talent_spread * (self._talent + normal()) / math.sqrt(2)),
                (traits.first_time - 1) * math.exp(EXCESS_SPREAD * normal()),
                traits.halving_repetitions * math.exp(HALVING_SPREAD * normal()),
                experience * math.exp(EXPERIENCE_SPREAD * normal()),
                self._start,
            )
        return skill


class Robot:
    def __init__(self, traits: Robots) -> None:
        self.traits, self._noise = traits, traits.noise
        self.drained = 0  # Seconds of work and travel since it was charged.

    def experience(self, kind: str) -> float:
        return 0.0

    def usual_factor(self, kind: str, now: int, ahead: int = 0) -> float:
        return 1.0

    def variation(self, now: int, draws: AttemptDraws) -> float:
        return math.exp(self._noise * draws.noise)

    def practise(self, kind: str, end: int, worked: int) -> None:
        self.drained += worked


PerformanceModel = Person | Robot
