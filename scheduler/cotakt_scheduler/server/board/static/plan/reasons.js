// Chains of holds, and the facts behind changes. Each shows its beginning, and the rest on request.

import { button, h, shortList } from "../dom.js";
import { counted } from "../times.js";

const HOLDS_SHOWN = 3;

export function chainOf(desk, { sentence, chain = [] }) {
  if (!chain.length) return h("p", {}, sentence);
  desk.chart.chain = [...new Set(chain.map((hold) => hold.task))];
  desk.chart.redraw();
  const hold = ({ task, sentence }) => h("li", {}, h("button.entry", { onclick: () => reveal(desk, task) }, sentence));
  const cause = h("p.cause", {}, h("b", {}, "First cause: "), chain.at(-1).sentence);
  const isLong = chain.length > HOLDS_SHOWN + 1;
  return [shortList("ol.chain", chain, HOLDS_SHOWN, hold, !isLong, () => cause.remove()), isLong && cause];
}

function reveal({ chart }, id) {
  const bar = chart.barOf(id);
  if (bar) chart.reveal(bar);
}

export function showLateness(desk, job) {
  const body = desk.open(job);
  desk.load(body, "Looking into it…", async () => {
    const answer = await desk.ask({ whyLate: job }), [first] = answer.chain ?? [], risk = desk.floor.riskOf.get(job);
    if (!first) return h("p", {}, answer.sentence);
    desk.point(first.task);
    const verdict = answer.sentence.slice(0, answer.sentence.indexOf(first.sentence));
    const doubt = risk && !answer.lateness && ` Times vary, so its chance of being on time is ${Math.round(100 * risk.chance)}%.`;
    return [
      h(`p.verdict${answer.lateness ? ".bad" : ""}`, {}, verdict, doubt),
      h("h3", {}, "What holds it up"),
      chainOf(desk, answer),
      h("div.buttons", {}, button(`Open ${first.task}`, () => desk.choose(first.task))),
    ];
  });
}

export function showChanges(desk) {
  const { floor, seen } = desk, body = desk.open(`Since ${floor.time(seen.time)}`);
  desk.load(body, "Comparing the plans…", async () => {
    const time = floor.now, answer = await desk.ask({ whyChanged: { version: seen.version } }).catch((error) => {
      if (error.code !== "OUT_OF_RANGE") throw error;
      return { sentence: "The server no longer has the plan from then.", version: floor.version };
    });
    const done = () => {
      desk.seen = { version: Number(answer.version), time };
      desk.leave();
    };
    const news = answer.news ?? [];
    return [news.length ? h("ol.news", {}, news.map((each) => fact(desk, each))) : h("p", {}, answer.sentence), button("Got it", done, ".primary")];
  });
}

function fact(desk, { sentence, changes }) {
  const change = ({ task, sentence }) => h("li", {}, h("button.entry", { onclick: () => desk.point(task) }, sentence));
  const mark = ({ target }) => desk.preview([], target.open ? changes.map((each) => each.task) : []);
  const summary = h("summary", {}, sentence, h("small", {}, `${counted(changes.length, "task")} changed`));
  return h("li", {}, h("details", { ontoggle: mark }, summary, shortList("ul.items", changes, 6, change)));
}
