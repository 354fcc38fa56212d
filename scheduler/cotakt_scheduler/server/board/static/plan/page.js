// The shift lead's page: the live chart, and the panel beside it.

import { sizedPen } from "../../gantt/marks.js";
import { call } from "../api.js";
import { button, h } from "../dom.js";
import { poll } from "../polling.js";
import { showWanted } from "./arrival.js";
import { riskSummary } from "./attention.js";
import { Chart } from "./chart.js";
import { Panel } from "./panel.js";
import { SiteModel } from "./model.js";
import { Finder } from "./find.js";
import { showHistory } from "./history.js";
import { attachGestures } from "./gestures.js";
import { LEGEND } from "./symbols.js";
import { showAbsence, showRush } from "./reports.js";

export function show(root, context) {
  const { site, signal } = context, model = new SiteModel(), chart = new Chart(model, signal), panel = new Panel(model, chart, context);
  const offline = h("p.offline", { role: "alert" }), brief = h("span.brief"), spoken = h("p.unseen", { role: "status" });
  const finder = new Finder(panel), tools = toolbar(chart, panel, finder, brief);
  root.classList.add("plan");
  root.append(offline, tools, chart.element, panel.element, legend(), spoken);

  const update = async (until) => {
    const isFirst = !model.clock, { now: before, decided } = model, isNew = model.update(await call("view", { site, ...model.held }, until));
    if (isNew) {
      chart.update();
      finder.refresh();
      brief.textContent = riskSummary(model);
    }
    if (model.version && !panel.seen) remember(panel, site, signal);
    if (isFirst) {
      tools.disabled = false;
      attachGestures(chart, panel, panel.mayChange, (text) => (spoken.textContent = text));
      panel.leave();
      return showWanted(panel);
    }
    if (model.now !== before) chart.keepUp(before);
    if (model.now !== before || model.decided !== decided || isNew) panel.refresh();
  };
  const report = (error) => {
    const failure = model.failure ? `⚠ Planning has failed, so this plan is not valid: ${model.failure}` : "";
    offline.textContent = error ? `⚠ ${error.message} ${model.clock ? `This is the plan as of ${model.time(model.now)}.` : ""}` : failure;
  };
  context.proposals.addEventListener("change", () => model.clock && panel.refresh());
  panel.pollNow = poll(update, 700, report, signal);
}

// Asking about a version has the server keep it, however many follow.
function remember(panel, siteId, signal) {
  const { version, now } = panel.model;
  panel.seen = { version, time: now };
  setTimeout(() => call("Explain", { siteId, version, question: { whyChanged: { version } } }, signal).catch(() => {}), 1000);
}

function toolbar(chart, panel, finder, brief) {
  const set = (name, value) => {
    chart[name] = value;
    chart.update();
    if (chart.selected) chart.reveal(chart.selected);
    else finder.reveal();
  };
  const grouping = (value) =>
    h("label", {}, h("input", { type: "radio", name: "rows", checked: value === chart.grouping, onchange: () => set("grouping", value) }), `By ${value}`);
  const zoom = (label, sign, factor) => h("button", { "aria-label": label, onclick: () => chart.zoom(factor) }, sign);
  return h(
    "fieldset.tools",
    { disabled: true, "aria-label": "Chart controls" },
    h("span.switch", {}, grouping("agent"), grouping("job")),
    finder.input,
    finder.note,
    h("span.zoom", {}, zoom("Zoom out", "−", 1 / 1.5), zoom("Zoom in", "+", 1.5), button("Now", () => chart.toNow())),
    brief,
    h(
      "span.buttons",
      {},
      panel.mayChange && [button("Report absence", () => showAbsence(panel)), button("Add rush order", () => showRush(panel))],
      button("History", () => showHistory(panel)),
    ),
  );
}

function legend() {
  const item = ([name, draw]) => {
    const canvas = h("canvas");
    draw(sizedPen(canvas, 38, 22), 5, 5, 26, 14);
    return h("li", {}, canvas, name);
  };
  return h("ul.legend", { "aria-label": "Legend" }, LEGEND.map(item));
}
