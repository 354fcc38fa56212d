// The tasks and breaks on a worker's page. Only the task in hand and the next one have buttons.

import { h } from "../dom.js";
import { ACTIVITIES } from "../plan/model.js";
import { roughly } from "../times.js";

const LABELS = {
  start: "Start", finish: "Finish", refuse: "Cannot do it", accept: "I can do it", pause: "Pause", resume: "Go on", count: "Count",
  "take over": "Take over", "start set-up": "Start", "finish set-up": "Finish", break: "Take the break",
};
const BEGINNINGS = ["start", "take over", "resume", "start set-up"];
const CAUSES = {
  release: () => "when it is released",
  gap: (after) => `when the wait after ${after} is over`,
  lot: (after) => `when the first units should come from ${after}`,
  "set-up": () => "when the set-up should be done",
  pin: () => "the start that was set for it",
};

function reportButton(act, action, task, style = "", label = LABELS[action]) {
  const name = task ? `${label}: ${task.id}` : label;
  return h(`button${style}`, { onclick: () => act(action, task), "aria-label": name, "data-key": action + task?.id }, label);
}

// Why a task should not start yet. A worker who knows better may start it all the same.
export function obstaclesOf({ waitsFor, out = [], wait, notBefore }, { clock, now }) {
  return [
    waitsFor.length > 0 && `Waits for ${waitsFor.join(", ")}`,
    ...out.map((name) => `Waits for ${name}, who is out`),
    wait?.until > now && `Not before ${clock.time(wait.until, now)}, ${CAUSES[wait.cause](wait.after)}`,
    notBefore > Math.max(now, wait?.until ?? 0) && `Not before ${clock.time(notBefore, now)}, or it would be early`,
  ].filter(Boolean);
}

// `act(action, task)` is false for someone who may only look.
export function cardOf(task, view, { isNext, isFree }, act) {
  const { agent, clock, now } = view, isRunning = task.state === "running", others = task.crew.filter((id) => id !== agent);
  const { counts } = task, isCounted = counts?.good > 0 || counts?.scrap > 0;
  const units = counts && (isCounted ? `${counts.good} of ${counts.of} good${counts.scrap ? `, ${counts.scrap} scrap` : ""}` : `${counts.of} units`);
  const kind = task.type && !task.id.includes(task.type) && task.type;
  const facts = [kind, task.location && `At ${task.location}`, others.length && `with ${others.join(", ")}`, units];
  const busy = task.isPaused || isNext ? Object.entries(task.busy ?? {}).map(([name, other]) => `Waits for ${name}, who is busy with ${other}`) : [];
  const obstacles = isNext ? obstaclesOf(task, view) : [];
  const mayBegin = (isRunning || isFree) && !busy.length;
  const offered = task.actions.filter((action) => mayBegin || !BEGINNINGS.includes(action));
  if (isRunning && counts) offered.splice(-1, 0, "count");
  const buttonFor = (action, index) => {
    if (index || action !== task.actions[0] || action === "refuse") return reportButton(act, action, task);
    return obstacles.length ? reportButton(act, action, task, "", `${LABELS[action]} anyway`) : reportButton(act, action, task, ".primary");
  };
  const then = task.takers?.length ? `Hand over to ${task.takers.join(", ")} at` : "Stop then, and go on at";
  return h(
    `section.card${isRunning ? ".running" : isNext ? ".next" : ".later"}`,
    {},
    h("p.when", {}, whenOf(task, view, isNext)),
    h("h2", {}, task.activity in ACTIVITIES && `${ACTIVITIES[task.activity]} for `, h("bdi", {}, task.id)),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    task.goesOnAt && h("p.warn", {}, `△ ${then} ${clock.time(task.goesOnAt, now)}`),
    [...busy, ...obstacles].map((text) => h("p.warn", {}, `△ ${text}`)),
    task.override && h("p", {}, `Set by ${task.override.author || "a shift lead"}${task.override.reason ? `: ${task.override.reason}` : ""}`),
    act && (isRunning || isNext) && h("div.buttons", {}, offered.map(buttonFor)),
  );
}

function whenOf(task, { clock, now }, isNext) {
  if (task.isPaused) return "Paused";
  if (task.state === "running") return `Now · ${task.end ? `until about ${clock.time(task.end, now)}` : "end not known"}`;
  return `${isNext ? "Next · " : ""}${clock.time(task.start, now)} · ${roughly(task.end - task.start)}`;
}

export function breakOf({ kind, start, end, length }, { clock, now }, act) {
  const until = end ? ` until ${clock.time(end, now)}` : "", from = clock.time(start, now);
  const words = {
    break: start > now ? `Break from ${from}${until}` : `On a break${until}`,
    off: start > now ? `Off from ${from}${until}` : `Off${until}`,
    floating: length && `A break of ${roughly(length)}, between ${from} and ${clock.time(end, now)}`,
  };
  return h("section.card.pause", {}, h("p", {}, words[kind]), act && kind === "floating" && start <= now && reportButton(act, "break"));
}

// A task that the worker has said that they cannot do.
export function refusalOf(task, act) {
  const outcome = task.crew.length ? `It is planned for ${task.crew.join(", ")}.` : "It is not planned yet.";
  return h(
    "section.card.refusal",
    {},
    h("p", {}, "You cannot do ", h("b", {}, h("bdi", {}, task.id)), "."),
    task.isStranded ? h("p.alarm", {}, "! Nobody else can, so it is not planned. Tell your shift lead.") : h("p.muted", {}, outcome),
    act && h("div.buttons", {}, reportButton(act, "accept", task)),
  );
}
