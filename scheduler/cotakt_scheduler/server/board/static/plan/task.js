// One task: its facts, why it starts when it does, and what else could be asked or tried.

import { button, complain, field, fill, form, h, refill } from "../dom.js";
import { roughly } from "../times.js";
import { overrideInWords, settling } from "./attention.js";
import { jobOf, latenessOf } from "./floor.js";
import { progressOf } from "./painting.js";
import { chainOf, showLateness } from "./reasons.js";
import { showRivals, showSooner } from "./trials.js";

const STATES = { planned: "Planned", running: "Under way", paused: "Paused", done: "Done", unplaced: "Cannot be planned", passed_over: "Passed over" };

export function showTask(desk, id) {
  const body = desk.open(id), facts = h("div"), why = h("div", { "aria-live": "polite" }), more = h("div");
  let explained, state;
  fill(body, facts, why, more);
  desk.refresh = () => {
    const task = desk.floor.tasks.get(id), place = JSON.stringify([task?.start, task?.crew, task?.state]);
    refill(facts, task ? factsOf(desk, task) : h("p.muted", {}, "It is finished or cancelled."));
    if (task?.state !== state) fill(more, task?.state === "planned" && desk.mayChange && ideasFor(desk, task));
    if (place !== explained) explain(desk, why, task, !explained);
    [explained, state] = [place, task?.state];
  };
  desk.refresh();
}

function explain(desk, part, task, isFirst) {
  desk.chart.chain = [];
  if (!["planned", "unplaced"].includes(task?.state)) return fill(part);
  desk.load(part, isFirst && "Looking into it…", async () => {
    const answer = await desk.ask({ whyStart: task.id });
    return [h("h3", {}, task.start ? `Why ${desk.floor.time(task.start)}?` : "Why?"), chainOf(desk, answer)];
  });
}

function factsOf(desk, task) {
  const { floor } = desk, job = jobOf(task), late = latenessOf(task), risk = floor.riskOf.get(job);
  const isStarted = task.state === "running" || task.state === "paused";
  const rows = [
    ["State", STATES[task.state] + (isStarted && task.end ? `, about ${Math.round(100 * progressOf(task, floor.now))}% done` : "")],
    ["When", task.start && (task.end ? `${floor.clock.span(task, floor.now)} (${roughly(task.end - task.start)})` : `Since ${floor.time(task.start)}, with no known end`)],
    ["Crew", task.crew.join(", ")],
    ["Where", task.location],
    ["Units", task.quantity > 1 && `${task.left ?? 0} of ${task.quantity} left`],
    ["Due", task.due && [floor.time(task.due), late > 0 && h("b.alarm", {}, ` ▼ ${roughly(late)} late`)]],
    ["Deadline", task.deadline && floor.time(task.deadline)],
    ["Job", (task.job || risk) && [h("bdi", {}, job), " ", risk && button(risk.late ? "Why late?" : "Why at risk?", () => showLateness(desk, job), ".link")]],
  ];
  const withdraw = () => desk.apply({ events: [{ taskOverridden: { task: task.id } }] }, `The override of ${task.id} is withdrawn.`).catch(complain);
  return [
    h("dl", {}, rows.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
    floor.broken.filter(({ tasks }) => tasks.includes(task.id) && task.start).map(({ text }) => h("p.verdict.bad", {}, `! ${text}`)),
    task.state === "passed_over" && desk.mayChange && settling(desk, task.id),
    task.override && h("p.verdict", {}, overrideInWords(floor, task), " ", desk.mayChange && button("Withdraw", withdraw, ".link")),
  ];
}

function ideasFor(desk, { id }) {
  const { floor } = desk, task = () => floor.tasks.get(id);
  const agent = h("select", {}, h("option", { value: "" }, "Anyone"), floor.agents.map((each) => h("option", { value: each.id }, each.id)));
  const time = h("input", { type: "time" });
  const move = () => {
    const change = { to: agent.value || undefined, start: time.value ? floor.clock.nearest(time.value, task().start, floor.now) : undefined };
    if (change.to || change.start) desk.move(task(), change);
    else complain(new Error("Choose an agent, a start or both."));
  };
  return [
    h("h3", {}, "Ask"),
    h("div.buttons", {}, button("Why this crew?", () => showRivals(desk, task())), button("Why not sooner?", () => showSooner(desk, task()))),
    h("h3", {}, "Try another way"),
    form(move, h("div.pair", {}, field("Agent", agent), field("Start", time)), h("button", {}, "Preview")),
  ];
}
