// What the page knows of a site, kept in step by the server's changes.

import { SiteClock } from "../times.js";
import { differences } from "./names.js";

export const jobOf = (task) => task.job || task.id;
// An order's steps all have its item as their type, so the step's own id goes first.
export function nameOf({ id, job, type }) {
  const step = id.startsWith(`${job}/`) ? id.slice(job.length + 1) : "";
  return !type ? step || id : step && !step.includes(type) && !type.includes(step) ? `${step} ${type}` : type;
}

export const limitOf = (task) => Math.min(task.due ?? Infinity, task.deadline ?? Infinity);
export const latenessOf = (task) => (task.state === "done" || task.isEndless ? 0 : Math.max(0, (task.end ?? 0) - limitOf(task)));
export const skippedJobs = (tasks) => [...new Set([...tasks].filter((task) => task.state === "skipped").map(jobOf))];
// The jobs with a task that has no place or no end.
export const strandedJobs = (tasks) => new Set([...tasks].filter((task) => task.isEndless || (!task.end && !["skipped", "passed_over"].includes(task.state))).map(jobOf));
export const ACTIVITIES = { setup: "Set-up", charge: "Charge", ride: "Lift" };

// A task as it is drawn: whole or in its parts, with what makes its agents ready. Only its first part can be moved.
export function piecesOf(task) {
  if (!task.activities) return [task];
  const first = task.activities.find((each) => each.activity === "part");
  const state = (each) => (each === first ? task.state : each.isUnderWay ? "running" : "planned");
  const pieces = task.activities.map((each) => ({ ...task, ...each, state: state(each), isFixed: each !== first }));
  return first ? pieces : [task, ...pieces];
}

export const PAST = 12 * 3600;

export class SiteModel {
  tasks = new Map();
  holds = new Map();
  held = {}; // What the server needs in order to send only changes.
  preview = new Map(); // The tasks as some change would have them.

  // Returns whether more has changed than the time.
  update(view) {
    Object.assign(this, { now: view.now, decided: view.decided });
    if (!view.tasks) return false;
    const { tasks, done, removed, holds, removedHolds, reset, checksum, revision, ...site } = view;
    Object.assign(this, site, { held: { version: view.version, checksum, revision } });
    if (this.clock?.zone !== view.zone) this.clock = new SiteClock(view.zone);
    if (reset) for (const kept of [this.tasks, this.holds]) kept.clear();
    for (const id of removedHolds) this.holds.delete(id);
    for (const hold of holds) this.holds.set(hold.id, hold);
    for (const id of removed) this.tasks.delete(id);
    for (const task of [...done, ...tasks]) this.tasks.set(task.id, task);
    for (const task of this.tasks.values()) {
      if (task.state === "done" && task.end < this.now - PAST) this.tasks.delete(task.id);
    }
    this.differing = null;
    this.riskOf = new Map(this.risks.map((risk) => [risk.job, risk]));
    return true;
  }

  // With the preview laid over them. Work that has started meanwhile stays as it is, unless the change breaks it off or removes it.
  shown() {
    const open = [...this.preview].filter(([id, task]) => task.isBrokenOff || task.isRemoved || ["planned", "unplaced", "skipped", undefined].includes(this.tasks.get(id)?.state));
    const drawn = (task) => (task.start && !task.end ? { ...task, end: this.now + PAST, isEndless: true } : task);
    return [...new Map([...this.tasks, ...open]).values()].filter((task) => !task.isRemoved).map(drawn);
  }

  // A preview moves tasks, so the holds that are only planned would no longer match them.
  shownHolds() {
    const shown = [...this.holds.values()].filter((hold) => hold.isUnderWay || !this.preview.size);
    return shown.map((hold) => ({ ...hold, end: hold.end ?? Math.max(this.now, hold.start) + PAST })).sort((a, b) => a.start - b.start);
  }

  // For a job's name, where it differs from those of the other jobs.
  differsAt(name) {
    this.differing ??= differences([...new Set([...this.tasks.values()].map(jobOf))]);
    return this.differing.get(name);
  }

  time(instant) {
    return this.clock.time(instant, this.now);
  }
}
