// Explanations: the chain of delays behind a start, and the causes of changes. Each shows its beginning, and the rest on request.

import { button, h, shortList } from "../dom.js";
import { counted } from "../times.js";
import { refusalOf } from "./attention.js";
import { jobOf } from "./model.js";

const HOLDS_SHOWN = 3;

export function chainOf(panel, { sentence, chain = [] }) {
  if (!chain.length) return h("p", {}, sentence);
  panel.chart.chain = [...new Set(chain.map((hold) => hold.task))];
  panel.chart.redraw();
  const hold = ({ task, sentence }) => h("li", {}, h("button.entry", { onclick: () => reveal(panel, task) }, sentence));
  const cause = h("p.cause", {}, h("b", {}, "First cause: "), chain.at(-1).sentence);
  const isLong = chain.length > HOLDS_SHOWN + 1 && !panel.isChainOpen;
  const opened = () => {
    panel.isChainOpen = true;
    cause.remove();
  };
  return [shortList("ol.chain", chain, HOLDS_SHOWN, hold, !isLong, opened), isLong && cause];
}

function reveal({ chart }, id) {
  const bar = chart.barOf(id);
  if (bar) chart.reveal(bar);
}

// The sum comes first. It is asked for again with each new plan.
export function showLateness(panel, job) {
  const body = panel.open(job), { model, chart } = panel;
  let pointed;
  panel.refresh = panel.follow(body, () => model.version, async () => {
    const own = [...model.tasks.values()].filter((task) => jobOf(task) === job && task.state !== "done");
    const answer = own.length ? await panel.ask({ whyLate: job }) : { sentence: `${job} is finished or cancelled.` };
    const [first] = answer.chain ?? [], risk = model.riskOf.get(job);
    chart.chain = [];
    chart.redraw();
    if (!first) return [h(risk?.isStranded ? "p.verdict.bad" : "p", {}, answer.sentence), own.map((task) => refusalOf(panel, task))];
    if (pointed !== first.task) panel.point((pointed = first.task));
    const doubt = risk && !answer.lateness && ` Times vary, so its chance of being on time is ${Math.round(100 * risk.chance)}%.`;
    return [
      h(`p.verdict${answer.lateness ? ".bad" : ""}`, {}, answer.sentence, doubt),
      shares(answer.timeSpent ?? []),
      ...(answer.overtime ?? []).map(({ sentence }) => h("p", {}, sentence)),
      h("h3", {}, "What holds it up"),
      chainOf(panel, answer),
      h("div.buttons", {}, button(`Open ${first.task}`, () => panel.choose(first.task))),
    ];
  });
  panel.refresh();
}

function shares(spent) {
  const seconds = (each) => parseFloat(each.duration), max = spent.reduce((sum, each) => sum + seconds(each), 0);
  const share = (each) => h("li", {}, each.phrase, h("progress", { max, value: seconds(each), "aria-hidden": "true" }));
  return spent.length > 1 && [h("h3", {}, "Where the time goes"), h("ul.items.shares", {}, spent.filter((each) => !each.phrase.startsWith("0 s")).map(share))];
}

export function showChanges(panel) {
  const { model, seen } = panel, body = panel.open(`Since ${model.time(seen.time)}`);
  panel.load(body, "Comparing the plans…", async () => {
    const time = model.now, answer = await panel.ask({ whyChanged: { version: seen.version } }).catch((error) => {
      if (error.code !== "OUT_OF_RANGE") throw error;
      return { sentence: "The server no longer has the plan from then.", version: model.version };
    });
    const done = () => {
      panel.seen = { version: Number(answer.version), time };
      panel.leave();
    };
    const news = answer.news ?? [];
    return [news.length ? h("ol.news", {}, news.map((each) => fact(panel, each))) : h("p", {}, answer.sentence), button("Got it", done, ".primary")];
  });
}

function fact(panel, { sentence, changes }) {
  const change = ({ task, sentence }) => h("li", {}, h("button.entry", { onclick: () => panel.point(task) }, sentence));
  const mark = ({ target }) => panel.preview([], target.open ? changes.map((each) => each.task) : []);
  const summary = h("summary", {}, sentence, h("small", {}, `${counted(changes.length, "task")} changed`));
  return h("li", {}, h("details", { ontoggle: mark }, summary, shortList("ul.items", changes, 6, change)));
}
