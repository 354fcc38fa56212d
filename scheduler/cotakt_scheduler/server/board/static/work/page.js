// A worker's page: the next tasks, their reports, what has changed, and their own learning curves.

import { call, keep, kept, token } from "../api.js";
import { field, fill, h, refill, showError } from "../dom.js";
import { poll } from "../polling.js";
import { SiteClock, counted } from "../times.js";
import { breakOf, cardOf, refusalOf } from "./cards.js";
import { curvesOf } from "./curves.js";
import { ChangeNotices } from "./notices.js";
import { keepFiles } from "./offline.js";
import { Outbox } from "./outbox.js";
import { withPending } from "./pending.js";
import { askAbout } from "./questions.js";
import { receiptsOf } from "./receipts.js";
import { ServerTime } from "./server_time.js";
import { guardTaps } from "./taps.js";

export async function show(root, context) {
  const { site, session, may, parameters, signal } = context;
  const last = kept(location.hash), everyone = async () => (session.isKept ? last.choices : (await call("agents", { site }, signal)).agents);
  const choices = may("read") ? await everyone() : [session.name];
  const agent = [parameters.get("agent"), session.name].find((id) => choices.includes(id)) ?? choices[0];
  if (agent === undefined) return fill(root, h("div.sheet", {}, h("p.card", {}, "This site has no agents.")));
  const title = choices.length > 1 ? chooser(choices, agent, parameters) : h("h1", {}, h("bdi", {}, agent));
  new WorkPage(root, context, agent, title, choices, last);
  if (!session.isKept) keepFiles().catch(() => {}); // Without them, only a reload needs the server.
}

class WorkPage {
  offline = h("p.offline", { role: "alert" });
  time = h("span.time");
  current = h("div.tasks");
  receipts = h("div.tasks", { "aria-live": "polite" });
  later = h("div.tasks");
  curves = h("div.tasks");

  // `last` is what this page kept when it was last open.
  constructor(root, { site, session, may, signal }, agent, title, choices, last) {
    const isOwn = may("work") && agent === session.name;
    Object.assign(this, { site, agent, signal, seesCurves: isOwn || may("pace"), serverTime: new ServerTime(signal) });
    const address = location.hash, own = token(), stated = { ...session, isKept: undefined };
    this.keep = () => this.work && !signal.aborted && token() === own && keep(address, { session: stated, choices, work: this.work, offset: this.serverTime.offset });
    this.last = last;
    this.act = (isOwn || may("report")) && ((...given) => this.report(...given).catch(showError));
    this.notices = new ChangeNotices((name, body) => this.ask(name, body), JSON.stringify(["cotakt.seen", session.name, site, agent]));
    const parts = [this.current, this.receipts, this.notices.element, this.later, this.curves];
    this.sheet = h("div.sheet.work", {}, h("header", {}, title, this.time), parts);
    root.append(this.offline, this.sheet);
    guardTaps(root);
    addEventListener("pagehide", this.keep, { signal });
    const follow = (isNews) => {
      this.draw();
      if (isNews) pollNow();
    };
    this.outbox = new Outbox(session.name, follow, signal);
    const pollNow = poll((until) => this.update(until), 1500, (error) => this.showConnection(error), signal);
    if (session.isKept) this.showConnection({ message: "The server cannot be reached.", isPassing: true });
    this.outbox.send();
  }

  ask(name, body = {}, until = this.signal) {
    return call(name, { site: this.site, agent: this.agent, ...body }, until);
  }

  async update(until) {
    const asked = performance.now(), work = await this.ask("work", {}, until);
    this.serverTime.learn(work.clock, asked);
    this.take(work);
    this.keep();
    this.draw();
    this.notices.follow(work).catch(() => {}); // The list does not wait for it, and the next turn tries again.
    // Only a finished task teaches anything.
    const finished = this.outbox.reports.findLast(({ state, body }) => state === "sent" && body.action === "finish");
    const inHand = `${work.tasks.filter((task) => task.state === "running").map((task) => task.id)} ${finished?.id}`;
    if (this.seesCurves && this.inHand !== inHand) fill(this.curves, curvesOf((await this.ask("curves", {}, until)).curves));
    this.inHand = inHand;
  }

  take(work) {
    if (this.clock?.zone !== work.zone) this.clock = new SiteClock(work.zone);
    this.work = work;
  }

  showConnection(error) {
    if (error?.isPassing && !this.work && this.last) {
      this.serverTime.offset = this.last.offset;
      this.take(this.last.work);
    }
    const since = this.work && error?.isPassing && ` This list is from ${this.clock.time(this.work.now, this.view.now)}. Your reports are kept, and sent later.`;
    this.offline.textContent = error ? `⚠ ${error.message}${since || ""}` : "";
    this.draw();
  }

  get view() {
    const { site, agent, clock, sheet, work } = this;
    return { site, agent, clock, sheet, now: work.hasEventClock ? work.now : Math.ceil(this.serverTime.now / 1000) };
  }

  async report(action, shown, more = {}) {
    // A card is redrawn only when its words change, so the list may have a newer row than its buttons.
    const isShown = (row) => row.id === shown.id && row.activity === shown.activity;
    const task = (shown && action !== "undo" && this.rows.find(isShown)) || shown;
    const answers = action === "undo" ? {} : await askAbout(action, task, this.view);
    if (!answers) return;
    const { site, agent, now } = this.view, begins = task?.activity === "setup" ? { agents: task.crew } : task?.begins;
    const body = { site, agent, action, task: task?.id, at: Math.round(this.serverTime.now), seen: task?.seen, ...begins, ...answers };
    this.outbox.add(body, { row: action === "accept" ? undefined : task, shownAt: now, ...more });
  }

  draw() {
    if (!this.work) return;
    const { view, act, outbox } = this, { reports } = outbox;
    const own = reports.filter(({ body }) => body.site === this.site && body.agent === this.agent);
    const { tasks, breaks, refused, later, hasFailed, isOut } = withPending(this.work, own);
    const running = tasks.filter((task) => task.state === "running"), isFree = running.every((task) => task.mayWait);
    const cards = tasks.map((task, index) => cardOf(task, view, { isNext: index === running.length, isFree }, act));
    const [begun, coming] = [true, false].map((has) => breaks.filter(({ start, end }) => start <= view.now === has && (!end || end > view.now)));
    const first = running.length || 1, cardAt = (start, card) => ({ start, card });
    const rest = [
      ...tasks.map((task, index) => cardAt(task.start, cards[index])).slice(first),
      // A break beyond the list would make the tasks before it look like the last.
      ...coming.filter((each) => !later || !tasks.length || each.start <= tasks.at(-1).end).map((each) => cardAt(each.start - 0.5, breakOf(each, view, act))),
    ];
    this.rows = tasks;
    this.time.textContent = this.clock.time(view.now);
    refill(
      this.current,
      hasFailed && h("p.card.alarm", {}, "! Planning has failed, so this list may be out of date. Ask your shift lead."),
      isOut && h("p.card.alarm", {}, "! You are reported as out."),
      begun.map((each) => breakOf(each, view, act)),
      cards.length ? cards.slice(0, first) : h("p.card", {}, later ? "Your next tasks come when the server can be reached." : "Nothing is planned for you just now."),
    );
    refill(this.receipts, receiptsOf(outbox, reports, view, act));
    refill(
      this.later,
      refused.filter((task) => task.isStranded).map((task) => refusalOf(task, act)),
      rest.sort((a, b) => a.start - b.start).map(({ card }) => card),
      later > 0 && h("p.muted", {}, `${counted(later, "more task")} later.`),
      refused.filter((task) => !task.isStranded).map((task) => refusalOf(task, act)),
    );
  }
}

function chooser(choices, agent, parameters) {
  const onchange = ({ target }) => {
    parameters.set("page", "work");
    parameters.set("agent", target.value);
    location.hash = parameters;
  };
  return field("The page of", h("select", { value: agent, onchange }, choices.map((id) => h("option", { value: id }, id))));
}
