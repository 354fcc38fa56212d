// The shift lead's page: the live chart, and the panel beside it.

import { sizedPen } from "../../gantt/marks.js";
import { call } from "../api.js";
import { button, h } from "../dom.js";
import { poll } from "../polling.js";
import { inBrief } from "./attention.js";
import { Chart } from "./chart.js";
import { Desk } from "./desk.js";
import { Floor } from "./floor.js";
import { attachGestures } from "./gestures.js";
import { LEGEND } from "./looks.js";
import { showAbsence, showRush } from "./reports.js";

export function show(root, context) {
  const { site, signal } = context, floor = new Floor(), chart = new Chart(floor, signal), desk = new Desk(floor, chart, context);
  const offline = h("p.offline", { role: "alert" }), brief = h("span.brief"), spoken = h("p.unseen", { role: "status" });
  const tools = toolbar(chart, desk, brief);
  root.classList.add("plan");
  root.append(offline, tools, chart.element, desk.element, legend(), spoken);

  const update = async (until) => {
    const isFirst = !floor.clock, before = floor.now, isNew = floor.take(await call("view", { site, ...floor.held }, until));
    if (isNew) {
      chart.update();
      brief.textContent = inBrief(floor);
    }
    if (floor.version && !desk.seen) remember(desk, site, signal);
    if (isFirst) {
      tools.disabled = false;
      attachGestures(chart, desk, desk.mayChange, (text) => (spoken.textContent = text));
      return desk.leave();
    }
    if (floor.now !== before) chart.keepUp(before);
    if (floor.now !== before || isNew) desk.refresh();
  };
  const report = (error) => {
    const failure = floor.failure ? `⚠ Planning has failed, so this plan is not valid: ${floor.failure}` : "";
    offline.textContent = error ? `⚠ ${error.message} ${floor.clock ? `This is the plan as of ${floor.time(floor.now)}.` : ""}` : failure;
  };
  desk.hurry = poll(update, 700, report, signal);
}

// Asking about a version has the server keep it, however many follow.
function remember(desk, siteId, signal) {
  const { version, now } = desk.floor;
  desk.seen = { version, time: now };
  setTimeout(() => call("Explain", { siteId, version, question: { whyChanged: { version } } }, signal).catch(() => {}), 1000);
}

function toolbar(chart, desk, brief) {
  const set = (name, value) => {
    chart[name] = value;
    chart.update();
    if (chart.selected) chart.reveal(chart.selected);
  };
  const grouping = (value) =>
    h("label", {}, h("input", { type: "radio", name: "rows", checked: value === chart.grouping, onchange: () => set("grouping", value) }), `By ${value}`);
  const oninput = ({ target }) => set("search", target.value.trim().toLowerCase());
  const zoom = (label, sign, factor) => h("button", { "aria-label": label, onclick: () => chart.zoom(factor) }, sign);
  return h(
    "fieldset.tools",
    { disabled: true, "aria-label": "Chart controls" },
    h("span.switch", {}, grouping("agent"), grouping("job")),
    h("input", { type: "search", placeholder: "Find job, task, agent", "aria-label": "Find", oninput }),
    h("span.zoom", {}, zoom("Zoom out", "−", 1 / 1.5), zoom("Zoom in", "+", 1.5), button("Now", () => chart.toNow())),
    brief,
    desk.mayChange && h("span.buttons", {}, button("Report absence", () => showAbsence(desk)), button("Add rush order", () => showRush(desk))),
  );
}

function legend() {
  const item = ([name, look]) => {
    const canvas = h("canvas");
    look(sizedPen(canvas, 38, 22), 5, 5, 26, 14);
    return h("li", {}, canvas, name);
  };
  return h("ul.legend", { "aria-label": "Legend" }, LEGEND.map(item));
}
