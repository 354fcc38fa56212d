"""Every track and team, and how one job changes them."""

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from cotakt_models.proficiency import screening
from cotakt_models.proficiency.crews import apportion
from cotakt_models.proficiency.filtering import advance, unsettle
from cotakt_models.proficiency.observations import Doubt, Observation
from cotakt_models.proficiency.outlook import Outlook
from cotakt_models.proficiency.team import SiteNoise, Team, blended_noise, empty_team, team_of
from cotakt_models.proficiency.track import Track

# How much of a person's lead over colleagues carries to a new type: in its family, and outside it.
FAMILY_LIKENESS, GENERAL_LIKENESS = 0.7, 0.3
FAMILY_PRACTICE = 0.5  # What a repetition of a related type counts as.
MOST_COMPARED = 12  # Of a person's types, the latest taken up. More would say little more.
SETTLED = 3  # Repetitions.

Tracks = dict[str, dict[str, Track]]  # By agent, then by type.


class Before(NamedTuple):
    """All that a job of this type may replace."""

    type: str
    tracks: dict[str, Track | None]
    teams: dict[bool, Team]
    site: tuple[SiteNoise, SiteNoise]


class Knowledge:
    def __init__(self, families: Mapping[str, str], tracks: Tracks | None = None) -> None:
        self.families = dict(families)
        self.tracks: Tracks = tracks or {}
        self._teams: dict[str, dict[bool, Team]] = {}  # By type, then by whether they are robots.
        self._site = (0.0, 0.0), (0.0, 0.0)  # Of people, and of robots.
        members: dict[tuple[str, bool], list[Track]] = {}
        for own in self.tracks.values():
            for kind, track in own.items():
                members.setdefault((kind, track.robot), []).append(track)
        for (kind, robot), team in members.items():
            self._put_team(kind, team_of(robot, team[0].relative, team))

    def outlook(
        self, agent: str, kind: str, now: float | None, robot: bool, relative: bool, experience: float = 0.0
    ) -> Outlook:
        """`robot`, `relative` and `experience` count only where nothing is known yet."""
        track = self.tracks.get(agent, {}).get(kind)
        if track is None:
            team = self._teams.get(kind, {}).get(robot) or empty_team(robot, relative)
            noise = team.usual_noise(self._site[robot])
            track = team.newcomer(self._aptitude(agent, kind), experience, noise)
        else:
            team = self._teams[kind][track.robot]
            noise = blended_noise(track, team.usual_noise(self._site[track.robot]))
        return Outlook(track.at(now), team, self._borrowed(agent, kind, now), noise)

    def outlooks(self, job: Observation) -> list[Outlook]:
        relative = bool(job.standard)
        return [
            self.outlook(agent, job.type, job.time, agent in job.robots, relative, job.experience)
            for agent in job.crew
        ]

    def learn(self, job: Observation) -> Doubt | None:
        """Take in a job that has no flaw, or say why not."""
        if len(job.crew) > 1:
            return self._learn_crew(job)
        (agent,) = job.crew
        outlook = self.outlook(
            agent, job.type, job.time, agent in job.robots, bool(job.standard), job.experience
        )
        if not (unit := job.standard if outlook.team.relative else job.quantity):
            return Doubt.NO_STANDARD
        forecast, log_time = outlook.forecast(), math.log(job.worked / unit)
        if doubt := screening.doubt_about(forecast, outlook.team, log_time, job.worked):
            return self._stray(job, agent, outlook, log_time, doubt)
        self._put(agent, job.type, *advance(outlook, forecast, log_time, 1.0, job.time))
        return None

    def before(self, job: Observation) -> Before:
        tracks = {agent: self.tracks.get(agent, {}).get(job.type) for agent in job.crew}
        return Before(job.type, tracks, self._teams.get(job.type, {}).copy(), self._site)

    def restore(self, before: Before) -> None:
        self._teams[before.type], self._site = before.teams, before.site
        for agent, track in before.tracks.items():
            if track is not None:
                self.tracks[agent][before.type] = track
            elif (own := self.tracks.get(agent, {})).pop(before.type, None) and not own:
                del self.tracks[agent]

    def without(self, agents: Iterable[str] = ()) -> "Knowledge":
        """A copy, with the teams summed anew so that nothing of these agents is left in them."""
        gone = set(agents)
        return Knowledge(self.families, {a: dict(own) for a, own in self.tracks.items() if a not in gone})

    def _put(self, agent: str, kind: str, track: Track, team: Team) -> None:
        self._put_team(kind, team)
        self.tracks.setdefault(agent, {})[kind] = track

    def _put_team(self, kind: str, team: Team) -> None:
        teams = self._teams.setdefault(kind, {})
        old, teams[team.robot] = teams.get(team.robot) or empty_team(team.robot, team.relative), team
        weight, noise = self._site[team.robot]
        site = weight + team.weight - old.weight, noise + team.noise - old.noise
        self._site = (self._site[0], site) if team.robot else (site, self._site[1])

    def _learn_crew(self, job: Observation) -> Doubt | None:
        outlooks = self.outlooks(job)
        if not job.standard and any(outlook.relative for outlook in outlooks):
            return Doubt.NO_STANDARD
        # Members are compared in seconds: people's times may be over the standard while the robots' are not.
        units = [math.log(job.standard if job.standard and o.relative else job.quantity) for o in outlooks]
        forecasts = [outlook.forecast() for outlook in outlooks]
        alike = [each._replace(mean=each.mean + unit) for each, unit in zip(forecasts, units, strict=True)]
        slowest, log_time = max(range(len(alike)), key=lambda seat: alike[seat].mean), math.log(job.worked)
        if doubt := screening.doubt_about(alike[slowest], outlooks[slowest].team, log_time, job.worked):
            return self._stray(job, job.crew[slowest], outlooks[slowest], log_time - units[slowest], doubt)
        for seat, (own_time, share) in enumerate(apportion(alike, log_time)):
            # A colleague in an earlier seat has just moved the team's curve.
            team = self._teams.get(job.type, {}).get(outlooks[seat].team.robot, outlooks[seat].team)
            outlook = outlooks[seat]._replace(team=team)
            step = advance(outlook, outlook.forecast(), own_time - units[seat], share, job.time)
            self._put(job.crew[seat], job.type, *step)
        return None

    def _stray(
        self, job: Observation, agent: str, outlook: Outlook, log_time: float, doubt: Doubt
    ) -> Doubt | None:
        """Set an odd time aside, unless it is the last of a run that shows a new pace."""
        if doubt is Doubt.LEFT_OPEN:
            return doubt
        track = screening.with_stray(self.tracks.get(agent, {}).get(job.type, outlook.track), log_time)
        if not screening.has_new_pace(track):
            self._put(agent, job.type, track, outlook.team)
            return doubt
        if track.jobs < SETTLED:
            outlook = self._afresh(agent, job.type, outlook)
        track, forecast = outlook.track, outlook.forecast()
        if screening.doubt_about(forecast, outlook.team, log_time, 0.0):
            track, forecast = unsettle(track, forecast, log_time - forecast.mean, lasting=1.0)
        self._put(agent, job.type, *advance(outlook._replace(track=track), forecast, log_time, 1.0, job.time))
        return None

    def _afresh(self, agent: str, kind: str, outlook: Outlook) -> Outlook:
        """Without the agent's few times so far, which turn out to have been the slips."""
        robot = outlook.team.robot
        others = [own[kind] for name, own in self.tracks.items() if name != agent and kind in own]
        team = team_of(robot, outlook.relative, [track for track in others if track.robot == robot])
        return outlook._replace(track=team.newcomer(0.0, outlook.track.practice, outlook.noise), team=team)

    def _related(self, kind: str, other: str) -> bool:
        return other != kind and kind in self.families and self.families[kind] == self.families.get(other)

    def _borrowed(self, agent: str, kind: str, now: float | None) -> float:
        if kind not in self.families:
            return 0.0
        own = self.tracks.get(agent, {}).items()
        return FAMILY_PRACTICE * sum(
            track.practice_at(now) for other, track in own if self._related(kind, other)
        )

    def _aptitude(self, agent: str, kind: str) -> float:
        """How much slower than the team the agent is likely to be at a new type, judged by its others."""
        total = weights = 0.0
        own = self.tracks.get(agent, {})
        kin = [other for other in own if self._related(kind, other)] if kind in self.families else []
        for other in dict.fromkeys([*kin[-MOST_COMPARED:], *islice(reversed(own), MOST_COMPARED)]):
            track = own[other]
            likeness = FAMILY_LIKENESS if self._related(kind, other) else GENERAL_LIKENESS
            weight = likeness**2 * track.jobs / (track.jobs + SETTLED)
            outlook = Outlook(track, self._teams[other][track.robot], 0.0, 0.0)
            total, weights = total + weight * likeness * outlook.deviation(), weights + weight
        return total / weights if weights else 0.0
