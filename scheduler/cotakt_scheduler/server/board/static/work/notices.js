// Why the next tasks are not those that the worker last saw: one fact at a time, the least disruptive first.

import { button, h, refill } from "../dom.js";

const NOTICEABLE = 60;
const BACKOFF = 20; // Times as long as an answer took, before unread notices are asked for again.

export class ChangeNotices {
  element = h("div.tasks", { "aria-live": "polite" });
  waiting = [];
  read = new Set(); // The facts that have been acknowledged since the version that was last seen.

  constructor(ask, key) {
    Object.assign(this, { ask, key, seen: JSON.parse(localStorage.getItem(key)) });
  }

  // The server is asked only when the list differs from the one seen, and from the one last asked about.
  async follow({ version, tasks, refused, isPlanned }) {
    const list = { version, refused: refused.map(({ id }) => id), tasks: tasks.map(({ id, start, crew, state }) => ({ id, start, crew: `${crew}`, state })) };
    if (!version || this.isAsking || (!isPlanned && this.seen?.version === version)) return;
    if (!this.seen || this.seen.version > version || !differs(this.seen, list)) return this.markSeen(list);
    const began = performance.now();
    if (this.asked && (began < this.backoffUntil || !differs(this.asked, list))) return;
    this.isAsking = true;
    const answer = await this.ask("news", { version: this.seen.version }).finally(() => (this.isAsking = false)).catch((error) => {
      if (error.code !== "OUT_OF_RANGE") throw error;
      return { news: [{ fact: "Your tasks have changed since you last looked.", changes: [] }] };
    });
    this.asked = list;
    this.backoffUntil = began + BACKOFF * (performance.now() - began);
    this.waiting = answer.news.filter((each) => !this.read.has(JSON.stringify(each)));
    this.show();
  }

  markSeen(list) {
    localStorage.setItem(this.key, JSON.stringify(list));
    Object.assign(this, { seen: list, asked: null, waiting: [], read: new Set() });
    refill(this.element);
  }

  show() {
    const [first, ...rest] = this.waiting;
    if (!first) return this.markSeen(this.asked);
    const next = () => {
      this.read.add(JSON.stringify(this.waiting.shift()));
      this.show();
    };
    const card = h(
      "section.card.change",
      {},
      h("p.when", {}, `Your plan changed${rest.length ? ` · ${rest.length} more after this` : ""}`),
      h("h2", {}, first.fact),
      h("ul", {}, first.changes.map((change) => h("li", {}, change))),
      button("Got it", next),
    );
    refill(this.element, card);
  }
}

// A task that joins the end of the list is no change, and nor is one that the worker has started or refused.
function differs(old, fresh) {
  const waiting = (list) => list.tasks.filter((task) => task.state === "planned");
  const isOwnDoing = (task) => fresh.refused.includes(task.id) || fresh.tasks.some(({ id, state }) => id === task.id && state === "running");
  const before = waiting(old).filter((task) => !isOwnDoing(task));
  const after = waiting(fresh), isSame = (task, other) => other?.id === task.id && other.crew === task.crew && Math.abs(other.start - task.start) < NOTICEABLE;
  return !before.every((task, index) => isSame(task, after[index])) || (after.length > before.length && waiting(old).length < 5);
}
