// The panel beside the chart. It shows one thing at a time, and aborts the previous one's calls.

import { call, change } from "../api.js";
import { button, fill, h, refill, showError, toast } from "../dom.js";
import { showAttention } from "./attention.js";
import { authorOf } from "./authors.js";
import { showHistory } from "./history.js";
import { showTask } from "./task.js";
import { showMove } from "./trials.js";

const FOLLOWING_PAUSE = 300;

export class Panel {
  element = h("aside.panel", { "aria-label": "Details", tabIndex: -1 });
  refresh = () => {}; // Redraws what is shown, after a new plan.
  pollNow = () => {}; // Has the page ask for the plan at once.

  constructor(model, chart, context) {
    Object.assign(this, { model, chart, context, mayChange: context.may("report") });
    this.element.addEventListener("keydown", (event) => event.key === "Escape" && this.leave());
  }

  // Clears the panel for something else, and returns its body.
  open(title, isHome = false) {
    const { chart } = this, body = h("div"), hadFocus = this.element.contains(document.activeElement);
    this.leaving?.abort();
    this.leaving = new AbortController();
    this.refresh = () => {};
    chart.chain = [];
    this.isChainOpen = false;
    this.preview([]);
    const close = h("button.close", { "aria-label": "Close", onclick: () => this.leave() }, "×");
    fill(this.element, h("header", {}, h("h2", {}, h("bdi", {}, title)), !isHome && close), body);
    this.element.scrollTop = 0;
    if (hadFocus) this.focus();
    return body;
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  leave() {
    const hadFocus = this.element.contains(document.activeElement);
    this.chart.selected = null;
    showAttention(this);
    if (hadFocus) this.chart.scroller.focus();
  }

  choose(id) {
    this.point(id);
    showTask(this, id);
  }

  point(id) {
    const { chart } = this;
    chart.selected = chart.barOf(id) ?? null;
    if (chart.selected) chart.reveal(chart.selected);
  }

  move(task, change) {
    showMove(this, task, change);
    this.focus();
  }

  // Shows some tasks as a change would have them. Those in `marked` stand out.
  preview(tasks, marked = []) {
    const { model, chart } = this, wasShown = model.preview.size;
    model.preview = new Map(tasks.map((task) => [task.id, task]));
    chart.changed = new Set(marked);
    chart.element.classList.toggle("previewing", tasks.length > 0);
    if (wasShown || tasks.length) chart.update();
    chart.redraw();
  }

  call(name, body) {
    return call(name, { site: this.context.site, author: authorOf(this.context), ...body }, this.leaving.signal);
  }

  async ask(question) {
    return (await call("Explain", { siteId: this.context.site, question }, this.leaving.signal)).explanation;
  }

  // Fills a part of the panel with what `work` gives, and says meanwhile what is going on.
  async load(part, waiting, work) {
    const { signal } = this.leaving;
    if (waiting) fill(part, h("p.muted.waiting", {}, waiting));
    try {
      const content = await work();
      if (!signal.aborted) fill(part, content);
    } catch (error) {
      if (!signal.aborted) fill(part, h("p.alarm", { role: "alert" }, `⚠ ${error.message}`));
    }
  }

  // As `load`, but the function that it returns does so again whenever `key()` has changed, one call at a time.
  follow(part, key, work) {
    const { signal } = this.leaving;
    let shown, isBusy = false;
    fill(part, h("p.muted.waiting", {}, "Looking into it…"));
    const refresh = async () => {
      if (isBusy || signal.aborted || shown === key()) return;
      [isBusy, shown] = [true, key()];
      const content = await work().catch((error) => {
        if (error.isPassing) shown = undefined;
        return h("p.alarm", { role: "alert" }, `⚠ ${error.message}`);
      });
      if (!signal.aborted) refill(part, content);
      await new Promise((resolve) => setTimeout(resolve, FOLLOWING_PAUSE));
      isBusy = false;
      refresh();
    };
    return refresh;
  }

  // Makes a change, and offers to take it back. Without an offer, it is refused if the page has missed news of the same thing.
  async apply(body, told) {
    const { context, model } = this, send = (sent) => change("apply", { site: context.site, author: authorOf(context), ...sent }).finally(this.pollNow);
    const { step } = await send(body.offerId ? body : { revision: model.held.revision, ...body });
    const refused = (error) => (error.isPassing ? showError(error) : toast(`⚠ ${error.message}`, button("Open the history", () => showHistory(this))));
    toast(told, step && button("Undo", () => send({ undo: step }).then(() => toast("Undone."), refused)));
  }
}
