// The chart's rows: agents and then resources, or else jobs. A row has bars for tasks and frames for holds, on more
// than one track where they overlap.

import { jobOf, limitOf, piecesOf } from "./model.js";
import { differences, folded } from "./names.js";

export const MARGIN = 3;
const THINNEST = 27, THICKEST = 42;
const KINDS = ["human", "robot", "equipment"];
const byStart = (a, b) => a.start - b.start, byName = new Intl.Collator("en", { numeric: true }).compare;

// Tracks are as thick as lets all rows fit into `room`, within limits.
export function layOut(model, grouping, search, room) {
  const whole = model.shown().filter((task) => task.start), tasks = whole.flatMap(piecesOf).sort(byStart);
  let rows = grouping === "agent" ? byAgent(model, whole, tasks) : byJob(model, tasks), top = 0, tracks = 0;
  for (const row of rows) tracks += row.tracks = giveTracks(row);
  const thickness = Math.max(THINNEST, Math.min(Math.floor((room - 2 * MARGIN * rows.length) / tracks), THICKEST));
  const differing = differences(rows.map((row) => row.label));
  if (search) rows = rows.filter((row) => has(row.label, search) || row.tasks.some((task) => matches(task, search)) || row.holds.some((hold) => has(hold.job, search)));
  for (const row of rows) {
    row.differsAt = differing.get(row.label);
    row.top = top;
    top += row.height = row.tracks * thickness + 2 * MARGIN;
  }
  return { rows, thickness, height: top, end: tasks.reduce((end, task) => Math.max(end, task.end), model.now) };
}

// An agent's work lies inside its holds. On a resource, each takes a part of the capacity. A job's holds go below its work.
function giveTracks(row) {
  const ends = [], holdEnds = row.resource ? ends : [];
  row.bars = row.tasks.map((task) => ({ task, row, track: 0 }));
  row.frames = row.holds.map((hold) => ({ task: hold, row, track: 0 }));
  if (row.resource) {
    for (const each of [...row.frames, ...row.bars].sort((a, b) => byStart(a.task, b.task))) each.track = takeTrack(ends, each.task);
    return Math.max(1, ends.length);
  }
  for (const bar of row.bars) bar.track = takeTrack(ends, bar.task);
  const below = row.agent ? 0 : ends.length;
  for (const frame of row.frames) frame.track = below + takeTrack(holdEnds, frame.task);
  return Math.max(1, ends.length, below + holdEnds.length);
}

// `search` is folded.
// The words may come in any order.
const has = (text, search) => Boolean(text) && search.split(" ").every((word) => folded(text).includes(word));
export const matches = (task, search) => [task.id, task.job, task.type, ...task.crew].some((text) => has(text, search));

function byAgent(model, whole, tasks) {
  const agents = model.agents.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  const rowsOf = (kind, list) => new Map(list.map((each) => [each.id, { label: each.id, [kind]: each, tasks: [], holds: [] }]));
  const ofAgents = rowsOf("agent", agents), ofResources = rowsOf("resource", model.resources.toSorted((a, b) => byName(a.id, b.id)));
  const unattended = { label: "No crew", tasks: tasks.filter((task) => !task.crew.length && !task.resources), holds: [] };
  for (const task of tasks) for (const id of task.crew) ofAgents.get(id)?.tasks.push(task);
  for (const [id, piece] of whole.flatMap(usesOf).sort((a, b) => byStart(a[1], b[1]))) ofResources.get(id)?.tasks.push(piece);
  for (const hold of model.shownHolds()) (ofAgents.get(hold.agent) ?? ofResources.get(hold.resource))?.holds.push(hold);
  return [...ofAgents.values(), ...ofResources.values(), ...(unattended.tasks.length ? [unattended] : [])];
}

// Each resource with what occupies it: a charge or a ride, the whole task, or only its parts if it frees them in between.
function usesOf(task) {
  if (!task.resources && !task.activities?.some((each) => each.resource)) return [];
  const pieces = piecesOf(task), parts = task.isInterruptible ? pieces.filter((each) => each.activity === "part") : [];
  const own = (task.resources ?? []).flatMap((id) => (parts.length ? parts : [task]).map((piece) => [id, piece]));
  return [...own, ...pieces.filter((each) => each.resource).map((each) => [each.resource, each])];
}

// By due time, which does not change from plan to plan, so that rows stay where they are.
function byJob(model, tasks) {
  const holds = Map.groupBy(model.shownHolds(), (hold) => hold.job || hold.task);
  const rows = [...Map.groupBy(tasks, jobOf)].filter(([, own]) => own.some((task) => task.state !== "done")).map(([job, own]) => {
    const due = Math.max(0, ...own.map(limitOf).filter(Number.isFinite));
    return { label: job, tasks: own, holds: holds.get(job) ?? [], due, risk: model.riskOf.get(job) };
  });
  return rows.sort((a, b) => (a.due || 1e12) - (b.due || 1e12) || byName(a.label, b.label));
}

function takeTrack(ends, task) {
  const free = ends.findIndex((end) => end <= task.start + 1), track = free < 0 ? ends.length : free;
  ends[track] = task.end;
  return track;
}
