// Find: narrows the chart to what matches, brings the next match into view, and says how many there are.

import { h } from "../dom.js";
import { counted } from "../times.js";
import { folded } from "./names.js";
import { matches } from "./rows.js";

export class Finder {
  input = h("input", { type: "search", placeholder: "Find job, task, agent", "aria-label": "Find" });
  note = h("span.found", { role: "status" });
  chosen = null; // The id of the match that Enter last went to.

  constructor(panel) {
    this.panel = panel;
    this.input.oninput = () => this.search();
    this.input.addEventListener("keydown", (event) => event.key === "Enter" && this.step(event.shiftKey ? -1 : 1));
  }

  // Open work by its start, then what has no start, and last what is done.
  found() {
    const { model, chart } = this.panel, rank = (task) => (task.state === "done" ? 2 : task.start ? 0 : 1);
    const tasks = chart.search ? model.shown().filter((task) => matches(task, chart.search)) : [];
    return tasks.sort((a, b) => rank(a) - rank(b) || a.start - b.start);
  }

  search() {
    const { chart } = this.panel;
    chart.search = folded(this.input.value.trim());
    this.chosen = null;
    chart.update();
    this.reveal();
    this.refresh();
  }

  reveal() {
    const { chart } = this.panel, first = this.found().find((task) => chart.barOf(task.id));
    if (first) chart.reveal(chart.barOf(first.id));
  }

  step(way) {
    const ids = this.found().map((task) => task.id), at = ids.indexOf(this.chosen);
    if (!ids.length || this.panel.model.preview.size) return;
    this.panel.choose((this.chosen = ids.at(at < 0 ? Math.min(way, 0) : (at + way) % ids.length)));
    this.refresh();
  }

  refresh() {
    const words = this.panel.chart.search ? this.inWords(this.found()) : "";
    if (words !== this.note.textContent) this.note.textContent = words;
  }

  inWords(tasks) {
    const { model, chart } = this.panel, at = tasks.findIndex((task) => task.id === this.chosen);
    if (!tasks.length) return chart.rows.length ? `${counted(chart.rows.length, "row")}, and no task` : "Nothing matches";
    if (at >= 0) return `${at + 1} of ${counted(tasks.length, "task")}`;
    const unplanned = tasks.filter((task) => !task.start).length, from = tasks[0].start && `from ${model.time(tasks[0].start)}`;
    return [counted(tasks.length, "task"), from, unplanned && `${unplanned} not planned`].filter(Boolean).join(", ");
  }
}
