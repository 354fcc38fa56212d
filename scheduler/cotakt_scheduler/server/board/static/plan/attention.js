// What the panel shows while nothing is chosen.

import { button, complain, h, refill, shortList } from "../dom.js";
import { counted, roughly } from "../times.js";
import { showChanges, showLateness } from "./reasons.js";

const SHOWN = 8;

export function showAttention(desk) {
  const body = desk.open("Needs attention", true), opened = new Set();
  const section = (title, items, render, count = items.length) =>
    items.length > 0 && [
      h("h3", {}, `${title} · ${count}`),
      shortList("ul.items", items, SHOWN, (item) => h("li", {}, render(desk, item)), opened.has(title), () => opened.add(title)),
    ];
  desk.refresh = () => {
    const { floor } = desk, subjects = [...floor.agents, ...floor.resources];
    const overridden = [...floor.tasks.values()].filter((task) => task.override);
    const passedOver = [...floor.tasks.values()].filter((task) => task.state === "passed_over");
    const isNew = desk.seen && desk.seen.version !== floor.version;
    refill(
      body,
      !floor.risks.length && !floor.brokenCount && h("p.good", {}, floor.version ? "✓ Every job is on time." : "The first plan is on its way."),
      section("Broken rules", floor.broken, brokenRule, floor.brokenCount),
      section("Passed over", passedOver, passedOverStep),
      section("Jobs at risk", floor.risks, jobAtRisk),
      section("Out", subjects.filter((each) => each.out), outage),
      section("Overrides", overridden, override),
      isNew && [h("h3", {}, "Changes"), button(`What changed since ${floor.time(desk.seen.time)}?`, () => showChanges(desk))],
      h("p.hint", {}, `Click a task to see why it is planned so.${desk.mayChange ? " Drag it to try another agent or time." : ""}`),
    );
  };
  desk.refresh();
}

const entry = (key, onclick, ...content) => h("button.entry", { onclick, "data-key": key }, content);

function brokenRule(desk, { text, tasks }) {
  const id = tasks.findLast((each) => desk.floor.tasks.has(each));
  return entry(text, () => id && desk.choose(id), h("span", {}, h("b.alarm", {}, "! "), text));
}

function jobAtRisk(desk, { job, late, chance }) {
  const verdict = late ? h("b.alarm", {}, `▼ ${roughly(late)} late`) : h("b.warn", {}, `△ ${Math.round(100 * chance)}% on time`);
  return entry(job, () => showLateness(desk, job), h("bdi", {}, job), verdict);
}

function passedOverStep(desk, { id }) {
  const note = h("small", {}, "Work has moved on to a later step, but this one was never reported as done.");
  return h("div.entry", {}, h("span", {}, h("bdi", {}, id), note, desk.mayChange && settling(desk, id)));
}

// The ways to settle a step that was passed over.
export function settling(desk, task) {
  const choice = (label, kind, told) => {
    const onclick = () => desk.apply({ events: [{ [kind]: { task } }] }, `${task} ${told}.`).catch(complain);
    return h("button", { onclick, "aria-label": `${label}: ${task}`, "data-key": `${kind} ${task}` }, label);
  };
  return h("div.buttons", {}, choice("Done", "taskFinished", "is closed"), choice("Not needed", "taskCancelled", "is cancelled"), choice("Plan it", "taskReopened", "is planned again"));
}

function outage(desk, { id, kind, out }) {
  const { floor } = desk, events = [{ cameBack: { [kind ? "agent" : "resource"]: id } }];
  const until = !out.until ? "until further notice" : `${out.until > floor.now ? "until" : "was due back at"} ${floor.time(out.until)}`;
  const back = () => desk.apply({ events }, `${id} is back.`).catch(complain);
  return h(
    "div.entry",
    {},
    h("span", {}, h("bdi", {}, id), h("small", {}, until)),
    desk.mayChange && h("button", { onclick: back, "aria-label": `${id} is back`, "data-key": `back ${id}` }, "Back"),
  );
}

function override(desk, task) {
  return entry(task.id, () => desk.choose(task.id), h("span", {}, h("bdi", {}, task.id), h("small", {}, overrideInWords(desk.floor, task))));
}

export function overrideInWords(floor, { override: { author, reason, crew, start } }) {
  const fixed = [crew.length && `to ${crew.join(", ")}`, start && `at ${floor.time(start)}`].filter(Boolean).join(" ");
  return `Fixed ${fixed} by ${author || "someone unnamed"}${reason ? `: ${reason}` : ""}`;
}

export function inBrief(floor) {
  const open = [...floor.tasks.values()].filter((task) => task.state !== "done");
  const running = open.filter((task) => task.state === "running").length, late = floor.risks.filter((risk) => risk.late).length;
  return `${counted(open.length, "task")} · ${running} under way · ${counted(late, "job")} late`;
}
