"""The methods of `cotakt.v1.ValuesService`."""

import asyncio
import hashlib
import time
from collections.abc import Iterable, Iterator

from cotakt import v1
from cotakt.v1.storage_pb2 import StoredEntry
from cotakt.v1.values_service_pb2_grpc import ValuesServiceServicer
from cotakt_models.errors import Fault, InputError
from cotakt_models.values.terms import TERMS, vector
from cotakt_scheduler.server.hosting.host import Host
from cotakt_scheduler.server.hosting.hosted_site import HostedSite
from cotakt_scheduler.server.hosting.replica import Replica
from cotakt_scheduler.server.service.access import AccessRole, Caller
from cotakt_scheduler.server.service.middleware import rpc
from cotakt_scheduler.sites import approvals
from cotakt_scheduler.sites.planner_records import ANONYMOUS, override_id
from cotakt_scheduler.sites.planning.commits import Commit
from cotakt_scheduler.sites.planning.previews import Preview
from cotakt_scheduler.sites.snapshots import FORMAT
from cotakt_scheduler.sites.state import SiteState
from cotakt_scheduler.sites.values import pairwise_questions, tree_prices
from cotakt_scheduler.sites.values.learnt_values import LearntValues

_MOST_SKIPS, _LARGEST_TERM = 100, 1e15


class ValuesService(ValuesServiceServicer):
    def __init__(self, host: Host) -> None:
        self._host, self._learner = host, host.planner.learner

    @rpc(AccessRole.READ)
    async def GetValues(self, request: v1.GetValuesRequest, caller: Caller) -> v1.GetValuesResponse:
        asked = _planner(request.planner, request.site_id, caller)
        learnt = await self._learnt_values(request.site_id)
        sees_all = caller.may(AccessRole.MANAGE, request.site_id)
        names = [asked] if request.planner else sorted(it for it in learnt.records if sees_all or it == asked)
        teachers = {name for name, record in learnt.records.items() if record.lessons}
        # With few planners, what they share would give away what one of them values.
        has_shared = teachers and (sees_all or teachers == {asked})
        return await self._learner.in_thread(
            lambda _: v1.GetValuesResponse(
                planners=[_shown(learnt, name, sees_all) for name in names],
                shared=learnt.values("") if has_shared else None,
                objective=learnt.objective,
                approvals=learnt.approvals,
                on_duty=learnt.on_duty,
                caller=caller.name or ANONYMOUS,
                etag=learnt.etag,
            )
        )

    @rpc(AccessRole.REPORT)
    async def AskComparison(
        self, request: v1.AskComparisonRequest, caller: Caller
    ) -> v1.AskComparisonResponse:
        planner, when = _planner(request.planner, request.site_id, caller), request.circumstances[:]
        _refuse(approvals.circumstance_faults("circumstances", when))
        if not 0 <= request.skip <= _MOST_SKIPS:
            raise InputError([Fault("skip", f"is {request.skip}; use 0 to {_MOST_SKIPS}")])
        learnt = await self._learnt_values(request.site_id)
        question_pool = await self._learner.question_pool(await self._host.site(request.site_id))
        lessons = learnt.record(planner).lessons
        question = await self._learner.in_thread(
            lambda _: question_pool.ask(learnt.group.belief(planner), lessons, when, request.skip)
        )
        return v1.AskComparisonResponse(comparison=question)

    @rpc(AccessRole.REPORT)
    async def TeachValues(self, request: v1.TeachValuesRequest, caller: Caller) -> v1.TeachValuesResponse:
        planner = _planner(request.planner, request.site_id, caller)
        site = await self._host.site(request.site_id)
        if request.HasField("example") and not request.lesson_id:
            content = request.example.SerializeToString(deterministic=True)
            request.lesson_id = hashlib.sha256(content).hexdigest()[:32]
        _refuse(_teaching_faults(request))
        if request.HasField("answer"):
            lesson = pairwise_questions.answer(vector(request.answer.better), vector(request.answer.worse))
            lesson.circumstances.extend(sorted(set(request.answer.circumstances)))
            lesson.strain_rate = self._learner.strain_rate(site)
        else:
            lesson = await self._example(request.example)
        lesson.id, lesson.planner = request.lesson_id, planner

        def entry(state: SiteState) -> StoredEntry | None:
            if cause := state.planners.refusal(planner, state.config):
                raise InputError([Fault("planner", cause)])
            is_repeat = state.planners.record(planner).has(lesson.id)
            return None if is_repeat else StoredEntry(format=FORMAT, lesson=lesson)

        await site.run(lambda replica: replica.decide(entry))
        return v1.TeachValuesResponse(values=await self._values(site, planner, caller))

    async def _example(self, example: v1.TeachValuesRequest.Example) -> v1.Lesson:
        try:
            return await self._learner.example_lesson(example.problem, example.schedule)
        except InputError as error:
            raise InputError(Fault(f"example.{field}", cause) for field, cause in error.faults) from None

    @rpc(AccessRole.REPORT)
    async def ForgetLesson(self, request: v1.ForgetLessonRequest, caller: Caller) -> v1.ForgetLessonResponse:
        planner = _planner(request.planner, request.site_id, caller)
        site = await self._host.site(request.site_id)
        if not request.lesson_id:
            raise InputError([Fault("lesson_id", "is required")])
        entry = StoredEntry(format=FORMAT, lesson=v1.Lesson(id=request.lesson_id, planner=planner))
        await site.run(
            lambda replica: replica.decide(
                lambda state: entry if state.planners.record(planner).has(request.lesson_id) else None
            )
        )
        return v1.ForgetLessonResponse(values=await self._values(site, planner, caller))

    @rpc(AccessRole.MANAGE)
    async def ApproveValues(
        self, request: v1.ApproveValuesRequest, caller: Caller
    ) -> v1.ApproveValuesResponse:
        given, site = request.approval, await self._host.current_site(request.site_id)

        def approved(replica: Replica) -> v1.ApproveValuesResponse:
            for each in replica.state.planners.approvals:
                if each.id == given.id:
                    return v1.ApproveValuesResponse(approval=each, revision=replica.state.revision)
            raise InputError(
                [Fault("offer_id", "was booked already, and not by an approval that still stands")]
            )

        def approve(replica: Replica) -> v1.ApproveValuesResponse:
            replica.decide(
                lambda state: approvals.approve(state, given, caller.name, time.time(), request.etag),
                caller.name,
            )
            return approved(replica)

        earlier = site.replica.state.planners.approvals
        if all(each.id != given.id for each in earlier):
            approvals.check_etag(site.replica.state, request.etag)
            if request.offer_id:
                await self._host.planner.commit(site, Commit(request.offer_id, (), caller.name, given))
                return await site.run(approved)
            is_new_tree = given.HasField("tree") and not (earlier and earlier[-1].tree == given.tree)
            if is_new_tree and not request.accept_cost:
                tree_prices.refuse_if_much_worse(await self._preview(site, given))
        return await site.run(approve)

    async def _preview(self, site: HostedSite, approval: v1.Approval) -> Preview:
        return await self._host.planner.preview(
            site, lambda state: tree_prices.approving(state, approval, time.time())
        )

    @rpc(AccessRole.MANAGE)
    async def UndoApproval(self, request: v1.UndoApprovalRequest, caller: Caller) -> v1.UndoApprovalResponse:
        def undo(replica: Replica) -> v1.UndoApprovalResponse:
            replica.decide(lambda state: approvals.undo(state, request.approval_id), caller.name)
            state = replica.state
            return v1.UndoApprovalResponse(
                objective=state.config.definition.objective, revision=state.revision
            )

        return await (await self._host.site(request.site_id)).run(undo)

    @rpc(AccessRole.REPORT)
    async def LearnTree(self, request: v1.LearnTreeRequest, caller: Caller) -> v1.LearnTreeResponse:
        planner = _planner(request.planner, request.site_id, caller)
        learnt = await self._learnt_values(request.site_id)
        return await self._learner.in_thread(lambda _: learnt.tree(planner))

    @rpc(AccessRole.REPORT)
    async def TryTree(self, request: v1.TryTreeRequest, caller: Caller) -> v1.TryTreeResponse:
        caller.require(AccessRole.READ, request.site_id)  # The answer is a schedule.
        site = await self._host.current_site(request.site_id)
        objective = request.objective if request.HasField("objective") else None
        approval = v1.Approval(tree=request.tree, objective=objective, dependences=request.dependences)
        try:
            preview = await self._preview(site, approval)
        except InputError as error:
            raise InputError(
                Fault(field.removeprefix("approval."), why) for field, why in error.faults
            ) from None
        return await asyncio.to_thread(tree_prices.price_of, preview)

    async def _learnt_values(self, site_id: str) -> LearntValues:
        def current(replica: Replica) -> LearntValues:
            replica.catch_up()
            return LearntValues(replica.state)

        return await (await self._host.site(site_id)).run(current)

    async def _values(self, site: HostedSite, planner: str, caller: Caller) -> v1.Values:
        learnt = await site.run(lambda replica: LearntValues(replica.state))
        return await self._learner.in_thread(
            lambda _: _shown(learnt, planner, caller.may(AccessRole.MANAGE, site.name))
        )


def _shown(learnt: LearntValues, planner: str, sees_all: bool) -> v1.Values:
    """With no lessons of their own, a planner's values would be nothing but their colleagues'."""
    values = learnt.values(planner)
    return values if sees_all or values.last_lesson else v1.Values(planner=planner, trust=values.trust)


def _planner(given: str, site: str, caller: Caller) -> str:
    own = caller.name or ANONYMOUS
    if given not in ("", own):
        caller.require(AccessRole.MANAGE, site)
    _refuse(approvals.id_faults("planner", given or own))
    return given or own


def _teaching_faults(request: v1.TeachValuesRequest) -> Iterator[Fault]:
    yield from approvals.id_faults("lesson_id", request.lesson_id)
    if request.lesson_id.startswith(override_id("")):
        yield Fault("lesson_id", f"must not begin with {override_id('')!r}, which is kept for overrides")
    if not request.WhichOneof("feedback"):
        yield Fault("feedback", "is missing; give an answer or an example")
    if request.HasField("answer"):
        answer = request.answer
        yield from approvals.circumstance_faults("answer.circumstances", answer.circumstances)
        for side in ("better", "worse"):
            if not answer.HasField(side):
                yield Fault(f"answer.{side}", "is required")
            for term in TERMS:
                if not 0 <= (value := getattr(getattr(answer, side), term)) <= _LARGEST_TERM:
                    yield Fault(f"answer.{side}.{term}", f"is {value:g}; use 0 to {_LARGEST_TERM:g}")
        if (vector(answer.better) == vector(answer.worse)).all():
            yield Fault("answer", "the two plans have the same terms, so there is nothing to learn")


def _refuse(faults: Iterable[Fault]) -> None:
    if listed := list(faults):
        raise InputError(listed)
