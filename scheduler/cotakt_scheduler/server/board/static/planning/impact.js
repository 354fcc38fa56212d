// A `PlanImpact`: what a change does to other jobs, and to people's lists.

import { h, shortList } from "../dom.js";
import { counted, fromStamp } from "../times.js";
import { lengthOf, table } from "./live.js";

const seconds = (duration) => Number.parseFloat(duration ?? 0);

// Jobs that only end at another time are counted, and not listed.
export function impactOn(live, { jobs = [], jobCount = 0, movedTaskCount = 0, reassignedTaskCount = 0 }, subject) {
  const others = jobs.filter((each) => each.job !== subject), listed = others.filter((each) => fate(each));
  const line = (each) => h("li", {}, h("bdi", {}, each.job), fate(each));
  const tasks = [reassignedTaskCount && `${counted(reassignedTaskCount, "task")} with another crew`, movedTaskCount && `${counted(movedTaskCount, "task")} at another time`];
  const quiet = others.length - listed.length, unlisted = jobCount - jobs.length;
  return [
    listed.length ? shortList("ul.pairs", listed, 6, line) : h("p.good", {}, "✓ No other order becomes late or later."),
    quiet > 0 && h("p.muted", {}, `${counted(quiet, "order")} would end at another time, with no change in lateness.`),
    unlisted > 0 && h("p.muted", {}, `${counted(unlisted, "more order")} would change too.`),
    h("p.muted", {}, tasks.some(Boolean) ? `${tasks.filter(Boolean).join(", and ")}.` : "No planned task moves."),
  ];
}

function fate({ endTime, endTimeBefore, lateness, latenessBefore }) {
  const late = seconds(lateness), was = seconds(latenessBefore);
  if (!endTime) return h("b.alarm", {}, "▼ left out");
  if (!endTimeBefore) return h(late ? "b.warn" : "b.good", {}, late ? `planned again, ${lengthOf(late)} late` : "✓ planned again");
  if (late === was || (late && was && lengthOf(late) === lengthOf(was))) return null;
  if (!late) return h("b.good", {}, `✓ on time, not ${lengthOf(was)} late`);
  return h(late > was ? "b.alarm" : "b.good", {}, `${late > was ? "▼" : "✓"} ${lengthOf(late)} late${was ? `, not ${lengthOf(was)}` : ""}`);
}

export function agentTable(live, { agents = [], agentCount = 0 }) {
  const row = ({ agent, gainedTaskCount = 0, lostTaskCount = 0, movedTaskCount = 0, firstTime }) => [
    agent,
    ...[gainedTaskCount, lostTaskCount, movedTaskCount].map(String),
    firstTime && live.date(fromStamp(firstTime)),
  ];
  return [
    table(["Agent", "Tasks gained", "Lost", "Moved", "From"], agents.map(row)),
    agentCount > agents.length && h("p.muted", {}, `And ${counted(agentCount - agents.length, "more agent")}.`),
  ];
}
