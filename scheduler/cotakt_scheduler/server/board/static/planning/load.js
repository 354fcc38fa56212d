// Load against capacity, by work centre and day.

import { h, refill } from "../dom.js";
import { folded } from "../plan/names.js";
import { counted } from "../times.js";
import { Live, address, byName, facts, link, percent, remember } from "./live.js";

const FULL = 0.9, DAYS = 21;
const busyOf = ({ work = 0, setup = 0, other = 0 }) => work + setup + other;
const hours = (seconds = 0) => `${(seconds / 3600).toLocaleString("en-GB", { maximumFractionDigits: seconds < 360 ? 2 : 1 })} h`;

export function show(root, context) {
  new LoadPage(root, context);
}

class LoadPage {
  list = h("div.scrolling");
  pages = h("span.buttons");
  side = h("aside.side", { "aria-label": "Load in detail", hidden: true });
  first = 0; // The first day in view.

  constructor(root, context) {
    const { parameters } = context, redraw = () => this.live.data.centres && this.draw();
    this.site = context.site;
    this.chosen = { centre: parameters.get("centre"), day: Number(parameters.get("day")) };
    this.find = h("input", { type: "search", placeholder: "Find work centre", "aria-label": "Find", oninput: redraw });
    this.order = h("select", { "aria-label": "Sort", onchange: redraw }, h("option", {}, "Busiest first"), h("option", {}, "By name"));
    this.live = new Live(context, "load", (isNews) => isNews && this.draw());
    const key = (style, name) => h("span", {}, h(`i${style}`), name);
    const legend = h("span.keys", {}, key(".work", "Work"), key(".setup", "Set-up"), key(".other", "Waiting, travel or charging"), "▲ 90% or more · + with overtime");
    root.classList.add("planning", "split");
    root.append(this.live.offline, h("div.bar", {}, this.find, this.order, this.pages, legend), this.list, this.side);
    root.addEventListener("keydown", (event) => event.key === "Escape" && this.choose(null, 0));
  }

  choose(centre, day) {
    this.chosen = { centre, day };
    remember("centre", centre);
    remember("day", day);
    this.draw();
  }

  dayName(day) {
    return `${this.live.data.byWeek ? "From " : ""}${this.live.clock.weekdays.format(day * 1000)}`;
  }

  draw() {
    const { centres, days } = this.live.data, text = folded(this.find.value.trim());
    const shown = centres.filter(({ name, members }) => [name, ...members].some((each) => folded(each).includes(text)));
    if (this.order.selectedIndex) shown.sort((a, b) => byName(a.name, b.name));
    if (this.first >= days.length) this.first = 0;
    const inView = days.map((day, index) => [day, index]).slice(this.first, this.first + DAYS);
    const row = (centre) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, h("bdi", {}, centre.name), centre.members.length > 1 && h("small", {}, ` × ${centre.members.length}`)),
        this.cell(centre, 0, centre.total),
        inView.map(([day, index]) => this.cell(centre, day, centre.periods[index])),
      );
    const head = h("tr", {}, ["Work centre", "Whole plan", ...inView.map(([day]) => this.dayName(day))].map((each) => h("th", { scope: "col" }, each)));
    const none = centres.length ? "No work centre matches." : "No work is planned.";
    refill(this.list, shown.length ? h("table.load", {}, h("thead", {}, head), h("tbody", {}, shown.map(row))) : h("p.empty", {}, none));
    refill(this.pages, this.first > 0 && this.turn("← Earlier", -DAYS), this.first + DAYS < days.length && this.turn("Later →", DAYS));
    this.describe();
  }

  turn(label, by) {
    const onclick = () => {
      this.first += by;
      this.draw();
    };
    return h("button", { onclick }, label);
  }

  // `day` is 0 for the whole plan.
  cell({ name }, day, load) {
    const { share, capacity = 0, overtime } = load, busy = busyOf(load), isChosen = name === this.chosen.centre && day === this.chosen.day;
    if (!capacity && !busy) return h("td.closed", {}, "closed");
    const part = (kind) => {
      const bar = h(`i.${kind}`);
      bar.style.width = `${(100 * (load[kind] ?? 0)) / Math.max(capacity, busy)}%`;
      return bar;
    };
    const isFull = share === null || share >= FULL, figure = `${isFull ? "▲ " : ""}${share === null ? hours(busy) : percent(share)}${overtime ? " +" : ""}`;
    const words = ` ${name}, ${day ? this.dayName(day) : "whole plan"}: ${hours(busy)} of ${hours(capacity)}${load.setup ? `, ${hours(load.setup)} of it set-up` : ""}`;
    const properties = { onclick: () => this.choose(name, day), "data-key": `${day} ${name}`, "aria-pressed": String(isChosen), title: words.trim() };
    const content = [h("span.figure", {}, figure), h("span.unseen", {}, words, isChosen && ", chosen"), h("span.meter", {}, ["work", "setup", "other"].map(part))];
    return h("td", {}, h(`button.plain${share > 1.005 || share === null ? ".over" : isFull ? ".full" : busy ? "" : ".idle"}`, properties, content));
  }

  describe() {
    const { centres, days, now, end } = this.live.data, { day } = this.chosen, centre = centres.find((each) => each.name === this.chosen.centre);
    const load = day ? centre?.periods[days.indexOf(day)] : centre?.total;
    this.side.hidden = !load;
    if (!load) return;
    const { capacity = 0, overtime = 0, jobs = [], jobCount = 0 } = load, busy = busyOf(load), some = (seconds) => seconds && hours(seconds);
    const onChart = address("plan", this.site, [["from", Math.max(day, now)], ["to", (day && days[days.indexOf(day) + 1]) || end], ...centre.members.map((each) => ["row", each])]);
    const job = ([name, seconds]) => h("li", {}, link(h("bdi", {}, name), address("orders", this.site, [["job", name]])), hours(seconds));
    refill(
      this.side,
      h("header", {}, h("h2", {}, h("bdi", {}, centre.name), ` · ${day ? this.dayName(day) : "whole plan"}`), h("button.close", { "aria-label": "Close", onclick: () => this.choose(null, 0) }, "×")),
      facts(
        [day <= now && day ? "Capacity from now" : "Capacity", hours(capacity)],
        ["Work", hours(load.work)],
        ["Set-up", some(load.setup)],
        ["Waiting, travel or charging", some(load.other)],
        ["Of all that, overtime", some(overtime)],
        ["Free", hours(Math.max(0, capacity + overtime - busy))],
      ),
      h("div.buttons", {}, link("Show on the chart", onChart, ".button")),
      jobs.length > 0 && [h("h3", {}, "Orders"), h("ul.pairs", {}, jobs.map(job))],
      jobCount > jobs.length && h("p.muted", {}, `And ${counted(jobCount - jobs.length, "smaller one")}.`),
      h("h3", {}, "Members"),
      h("p", {}, centre.members.join(", ")),
    );
  }
}
