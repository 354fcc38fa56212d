"""The versions that people last saw, which a busy site may have left behind by the time that they ask."""

import zlib

from cotakt.v1 import ScheduleChange
from cotakt_scheduler.sites.plans import NO_PLAN, PublishedPlan

Viewer = tuple[str, ...]
_MOST_VIEWERS, _MOST_BYTES = 10_000, 16 * 2**20


class SeenVersions:
    """In memory only. Each viewer holds one version, packed, and the viewers heard from last stay."""

    def __init__(self) -> None:
        self._held: dict[Viewer, int] = {}
        self._packed: dict[int, bytes] = {}

    def hold(self, viewer: Viewer, plan: PublishedPlan) -> None:
        before = self._held.pop(viewer, None)
        self._held[viewer] = plan.version
        if plan.version not in self._packed:
            self._packed[plan.version] = zlib.compress(plan.change_from(None).SerializeToString(), 1)
        self._release(before)
        while len(self._held) > _MOST_VIEWERS or sum(map(len, self._packed.values())) > _MOST_BYTES:
            self._release(self._held.pop(next(iter(self._held))))

    def version(self, number: int) -> PublishedPlan | None:
        packed = self._packed.get(number)
        return NO_PLAN.after(ScheduleChange.FromString(zlib.decompress(packed))) if packed else None

    def _release(self, version: int | None) -> None:
        if version is not None and version not in self._held.values():
            del self._packed[version]
