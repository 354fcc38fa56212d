// A change as it would be, on the chart and in words, with the button that makes it.

import { call } from "../api.js";
import { button, showError, fill, form, h, shortList } from "../dom.js";
import { counted, fromStamp, roughly } from "../times.js";
import { jobOf, latenessOf, skippedJobs, strandedJobs } from "./model.js";

export const VERDICTS = {
  BETTER: ["✓", ".fine"],
  EQUAL: ["=", ".fine"],
  WORSE: ["△", ".dear"],
  NOT_FOUND: ["!", ".bad"],
  FORBIDDEN: ["✕", ".bad"],
};
const NOTICEABLE = 300, REFUSED = ["ABORTED", "FAILED_PRECONDITION", "INVALID_ARGUMENT"];

// A task of the page, in the place that an `Assignment` gives it.
export function placed(model, assignment) {
  const placeOf = ({ agents = [], startTime, endTime }) => ({ crew: agents, start: startTime && fromStamp(startTime), end: endTime && fromStamp(endTime) });
  const { task, startTime } = assignment, was = model.tasks.get(task);
  const activities = assignment.activities?.map((each) => ({ ...placeOf(each), activity: each.kind.toLowerCase(), resource: each.resource }));
  return was ? [{ ...was, ...placeOf(assignment), activities, state: ["unplaced", "skipped"].includes(was.state) && startTime ? "planned" : was.state }] : [];
}

// The plan may have moved on since the version that a change was tried on.
async function tasksOf(panel, version) {
  const { model, context, leaving } = panel;
  if (model.version === version) return [...model.tasks.values()];
  const { tasks = [] } = await call("GetSchedule", { siteId: context.site, version, pageSize: 10_000 }, leaving.signal);
  return tasks.flatMap(({ assignment }) => placed(model, assignment));
}

// `changed` are the tasks that differ from the `version`, and the ids in `removed` go.
// `change()` gives what to send, once the `fields` are filled in.
// `holds` get another agent. `again()` previews the change afresh, and `done()` follows its confirmation.
export async function offer(panel, { version, changed, removed = [], holds, subject, fields = [], change, told, again, back, done = () => panel.leave() }) {
  const tasks = [...new Map([...(await tasksOf(panel, version)), ...changed].map((task) => [task.id, task])).values()];
  tasks.push(...removed.flatMap((id) => panel.model.tasks.get(id) ?? []).map((task) => ({ ...task, isRemoved: true })));
  const { model } = panel, before = (task) => model.tasks.get(task.id);
  const isRecrewed = (task) => before(task) && `${before(task).crew.toSorted()}` !== `${task.crew.toSorted()}`;
  const isMoved = (task) => !before(task) || Math.abs((before(task).start ?? 0) - (task.start ?? 0)) >= NOTICEABLE;
  const others = tasks.filter((task) => task.id !== subject && before(task) && task.start && !task.isRemoved && task.state !== "running");
  const recrewed = others.filter(isRecrewed).length, moved = others.filter((task) => !isRecrewed(task) && isMoved(task)).length;
  const changes = [recrewed && `${counted(recrewed, "other task")} would get another crew`, moved && `${counted(moved, "other task")} would move by 5 min or more`].filter(Boolean);
  const otherHolders = holds.map((each) => ({ was: model.holds.get(each.id)?.agent, ...each })).filter(({ was, agent }) => was && agent && was !== agent);
  panel.preview(tasks, [subject, ...tasks.filter((task) => isRecrewed(task) || isMoved(task)).map((task) => task.id)]);
  panel.point(subject);
  const confirm = h("button.primary", {}, "Confirm"), refusal = h("div");
  const refuse = (error) => {
    if (!REFUSED.includes(error.code) || !confirm.isConnected) return showError(error);
    panel.preview([]);
    fill(refusal, h("p.alarm", { role: "alert" }, `⚠ ${error.message}`));
    const retry = button("Preview again", again);
    confirm.replaceWith(retry);
    retry.focus();
  };
  const send = () => {
    if (!confirm.isConnected || confirm.disabled) return;
    confirm.disabled = true;
    panel.apply(change(), told).then(() => confirm.isConnected && done(), refuse).finally(() => (confirm.disabled = false));
  };
  return [
    h("h3", {}, "Beside the plan in hand"),
    h("p", {}, changes.length ? `${changes.join(", and ")}.` : "No other task changes much."),
    jobsAffected(model),
    otherHolders.length > 0 && shortList("ul.items", otherHolders, 5, holdLine),
    form(send, fields, refusal, h("div.buttons", {}, confirm, back)),
  ];
}

function holdLine({ id, agent, was }) {
  return h("li", {}, h("div.entry", {}, h("bdi", {}, `Hold ${id}`), h("b", {}, `${was} → ${agent}`)));
}

function jobsAffected(model) {
  const lateness = (tasks) => new Map([...Map.groupBy(tasks, jobOf)].map(([job, own]) => [job, Math.max(...own.map(latenessOf))]));
  const shown = model.shown(), was = lateness([...model.tasks.values()]);
  const skipped = skippedJobs(shown.filter((task) => model.tasks.get(task.id)?.start));
  const [before, after] = [model.tasks.values(), shown].map(strandedJobs), isCompared = (job) => !skipped.includes(job) && !after.has(job);
  const stranded = [...after].filter((job) => !before.has(job)), freed = [...before].filter((job) => isCompared(job) && shown.some((task) => jobOf(task) === job));
  const jobs = [...lateness(shown)].filter(([job]) => isCompared(job)).map(([job, late]) => ({ job, late, more: late - (was.get(job) ?? 0) }));
  const named = (names) => `${names.slice(0, 8).join(", ")}${names.length > 8 ? ", …" : "."}`;
  const affected = jobs.filter(({ more }) => Math.abs(more) >= 60).sort((a, b) => b.more - a.more);
  const line = ({ job, late, more }) => {
    const words = !late ? "on time" : `${roughly(late)} late${late === more ? "" : ` (${more > 0 ? "+" : "−"}${roughly(Math.abs(more))})`}`;
    return h("li", {}, h("div.entry", {}, h("bdi", {}, job), h(more > 0 ? "b.alarm" : "b.good", {}, `${more > 0 ? "▼" : "✓"} ${words}`)));
  };
  return [
    stranded.length > 0 && h("p.alarm", {}, `✕ ${counted(stranded.length, "job")} could not finish: ${named(stranded)}`),
    freed.length > 0 && h("p.good", {}, `✓ ${counted(freed.length, "job")} could finish again: ${named(freed)}`),
    skipped.length > 0 && h("p.warn", {}, `△ Would be skipped: ${skipped.join(", ")}.`),
    affected.length ? shortList("ul.items", affected, 5, line) : h("p", {}, `No ${stranded.length ? "other " : ""}job becomes late or later.`),
  ];
}
