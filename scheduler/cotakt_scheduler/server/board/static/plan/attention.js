// What the panel shows while nothing is chosen.

import { button, showError, h, refill, shortList } from "../dom.js";
import { counted, roughly } from "../times.js";
import { showCorrection, showHistory, showRemoval, withStep } from "./history.js";
import { skippedJobs } from "./model.js";
import { showChanges, showLateness } from "./reasons.js";

const SHOWN = 8;

export function showAttention(panel) {
  const body = panel.open("Needs attention", true), opened = new Set();
  const section = (title, items, render, count = items.length) =>
    items.length > 0 && [
      h("h3", {}, `${title} · ${count}`),
      shortList("ul.items", items, SHOWN, (item) => h("li", {}, render(panel, item)), opened.has(title), () => opened.add(title)),
    ];
  panel.refresh = () => {
    const { model } = panel, subjects = [...model.agents, ...model.resources];
    const overridden = [...model.tasks.values()].filter((task) => task.override);
    const passedOver = [...model.tasks.values()].filter((task) => task.state === "passed_over");
    const refused = [...model.tasks.values()].filter((task) => task.refusedBy && task.state === "unplaced");
    const skipped = skippedJobs(model.tasks.values()), broken = model.broken.filter(({ tasks }) => !refused.some(({ id }) => id === tasks[0]));
    const isNew = panel.seen && panel.seen.version !== model.version;
    refill(
      body,
      !model.risks.length && !model.brokenCount && h("p.good", {}, model.version ? `✓ Every ${skipped.length ? "planned " : ""}job is on time.` : "The first plan is on its way."),
      panel.context.proposals.id && h("p.verdict.fine", {}, "A better plan waits for approval. ", h("a", { href: panel.context.proposals.address }, "Review it")),
      section("Jobs that cannot finish", model.risks.filter((risk) => risk.isStranded), strandedJob),
      section("Out", subjects.filter((each) => each.out), outage),
      section("Refused, and nobody else can", refused, refusalOf),
      section("Broken rules", broken, brokenRule, model.brokenCount - model.broken.length + broken.length),
      section("Passed over", passedOver, passedOverStep),
      section("Jobs at risk", model.risks.filter((risk) => !risk.isStranded), jobAtRisk),
      section("Skipped jobs", skipped, skippedJob),
      section("Overdue deliveries", model.overdue, overdueDelivery),
      section("Planned absences", model.absences, absence),
      section("Overrides", overridden, override),
      isNew && [h("h3", {}, "Changes"), button(`What changed since ${model.time(panel.seen.time)}?`, () => showChanges(panel))],
      h("p.hint", {}, `Click a task to see why it is planned so.${panel.mayChange ? " Drag it to try another agent or time." : ""}`),
    );
  };
  panel.refresh();
}

const entry = (key, onclick, ...content) => h("button.entry", { onclick, "data-key": key }, content);

function brokenRule(panel, { text, tasks }) {
  const id = tasks.findLast((each) => panel.model.tasks.has(each));
  return entry(text, () => id && panel.choose(id), h("span", {}, h("b.alarm", {}, "! "), text));
}

function strandedJob(panel, { job }) {
  return entry(job, () => showLateness(panel, job), h("bdi", {}, job), h("b.alarm", {}, "✕ cannot finish"));
}

export function refusalOf(panel, { id, refusedBy }) {
  if (!refusedBy) return false;
  const again = h("button", { onclick: () => showHistory(panel, `cannot do ${id}.`), "aria-label": `Offer again: ${id}`, "data-key": `offer ${id}` }, "Offer again");
  return h("div.entry", {}, h("span", {}, h("bdi", {}, id), h("small", {}, `${refusedBy.join(", ")} cannot do it`)), panel.mayChange && again);
}

function absence(panel, { id, start, end, step }) {
  const { model } = panel, span = model.clock.span({ start, end }, model.now);
  const action = (label, show) => h("button", { onclick: () => withStep(panel, step, show), "aria-label": `${label}: ${id}, ${span}`, "data-key": `${label} ${step}` }, label);
  const words = h("span", {}, h("bdi", {}, id), h("small", {}, span, !step && ", in the site's definition"));
  return h("div.entry", {}, words, step && panel.mayChange && [action("Change", showCorrection), action("Cancel", showRemoval)]);
}

function jobAtRisk(panel, { job, late, chance }) {
  const verdict = late ? h("b.alarm", {}, `▼ ${roughly(late)} late`) : h("b.warn", {}, `△ ${Math.round(100 * chance)}% on time`);
  return entry(job, () => showLateness(panel, job), h("bdi", {}, job), verdict);
}

function passedOverStep(panel, { id }) {
  const note = h("small", {}, "Work has moved on to a later step, but this one was never reported as done.");
  return h("div.entry", {}, h("span", {}, h("bdi", {}, id), note, panel.mayChange && passedOverActions(panel, id)));
}

// The ways to settle a step that was passed over.
export function passedOverActions(panel, task) {
  const choice = (label, kind, told) => {
    const onclick = () => panel.apply({ events: [{ [kind]: { task } }] }, `${task} ${told}.`).catch(showError);
    return h("button", { onclick, "aria-label": `${label}: ${task}`, "data-key": `${kind} ${task}` }, label);
  };
  return h("div.buttons", {}, choice("Done", "taskFinished", "is closed"), choice("Not needed", "taskCancelled", "is cancelled"), choice("Plan it", "taskReopened", "is planned again"));
}

function skippedJob(panel, job) {
  const note = h("small", {}, "Optional, and left out for now");
  return h("div.entry", {}, h("span", {}, h("bdi", {}, job), note), panel.mayChange && requireButton(panel, job));
}

export function requireButton(panel, id) {
  const onclick = () => panel.apply({ events: [{ jobChanged: { id } }] }, `${id} is no longer optional.`).catch(showError);
  return h("button", { onclick, "aria-label": `Plan it anyway: ${id}`, "data-key": `require ${id}` }, "Plan it anyway");
}

function overdueDelivery(panel, { material, amount, due }) {
  const onclick = () => panel.apply({ events: [{ materialDelivered: { material, amount } }] }, `${material} has arrived.`).catch(showError);
  return h(
    "div.entry",
    {},
    h("span", {}, h("bdi", {}, material), h("small", {}, `${amount} due at ${panel.model.time(due)}`)),
    panel.mayChange && h("button", { onclick, "aria-label": `${material} has arrived`, "data-key": `arrived ${material}` }, "Arrived"),
  );
}

function outage(panel, { id, kind, out }) {
  const { model } = panel, events = [{ cameBack: { [kind ? "agent" : "resource"]: id } }];
  const until = !out.until ? "until further notice" : `${out.until > model.now ? "until" : "was due back at"} ${model.time(out.until)}`;
  const back = () => panel.apply({ events }, `${id} is back.`).catch(showError);
  return h(
    "div.entry",
    {},
    h("span", {}, h("bdi", {}, id), h("small", {}, until)),
    panel.mayChange && h("button", { onclick: back, "aria-label": `${id} is back`, "data-key": `back ${id}` }, "Back"),
  );
}

function override(panel, task) {
  return entry(task.id, () => panel.choose(task.id), h("span", {}, h("bdi", {}, task.id), h("small", {}, overrideInWords(panel.model, task))));
}

export function overrideInWords(model, { override: { author, reason, crew, start } }) {
  const fixed = [crew.length && `to ${crew.join(", ")}`, start && `at ${model.time(start)}`].filter(Boolean).join(" ");
  return `Fixed ${fixed} by ${author || "someone unnamed"}${reason ? `: ${reason}` : ""}`;
}

export function riskSummary(model) {
  if (!model.version) return "No plan yet";
  const open = [...model.tasks.values()].filter((task) => task.state !== "done" && task.state !== "skipped");
  const skipped = skippedJobs(model.tasks.values()).length;
  const running = open.filter((task) => task.state === "running" || task.state === "paused").length, late = model.risks.filter((risk) => risk.late).length;
  const stranded = model.risks.filter((risk) => risk.isStranded).length;
  const jobs = [stranded && `${counted(stranded, "job")} cannot finish`, (late || !stranded) && `${counted(late, "job")} late`, skipped && `${skipped} skipped`];
  return [counted(open.length, "task"), `${running} under way`, ...jobs.filter(Boolean)].join(" · ");
}
