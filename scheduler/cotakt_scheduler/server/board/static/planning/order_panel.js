// One order beside the list. A hold, a release or another date is previewed, and then confirmed.

import { call } from "../api.js";
import { button, field, fill, form, h, refill, toast } from "../dom.js";
import { authorOf } from "../plan/authors.js";
import { counted } from "../times.js";
import { bookButton } from "./booking.js";
import { impactOn } from "./impact.js";
import { address, alarm, chanceOf, facts, link, remember } from "./live.js";
import { standingOf } from "./standings.js";

export class OrderPanel {
  element = h("aside.side", { "aria-label": "Order", tabIndex: -1, hidden: true });
  about = h("div");
  actions = h("div.buttons");
  trial = h("div");

  // `onChoice` is called when another order, or none, is chosen.
  constructor(live, context, onChoice) {
    Object.assign(this, { live, context, onChoice });
    this.element.addEventListener("keydown", (event) => event.key === "Escape" && this.open(null));
    this.frame(context.parameters.get("job"));
  }

  open(job) {
    remember("job", job);
    this.frame(job);
    this.endTrial();
    this.onChoice();
    this.element.focus();
  }

  frame(job) {
    const close = h("button.close", { "aria-label": "Close", onclick: () => this.open(null) }, "×");
    this.job = job;
    this.element.hidden = !job;
    fill(this.element, h("header", {}, h("h2", {}, h("bdi", {}, job)), close), fill(this.about), fill(this.actions), this.trial);
  }

  get order() {
    return this.live.data.orders.find((each) => each.job === this.job);
  }

  refresh() {
    const { order, live, job } = this, { site, may } = this.context;
    if (!job) return;
    this.actions.hidden = !order || this.trial.hasChildNodes();
    if (!order) return refill(this.about, h("p", {}, "It is not among the open orders."));
    const isHeld = order.standing === "held", date = (instant) => instant && live.date(instant);
    const chart = (label, ...more) => link(label, address("plan", site, [["job", job], ...more]), ".button");
    const why = { late: "Why late?", incomplete: "Why not?", skipped: "Why not?" }[order.standing] ?? "What sets its end?";
    refill(
      this.about,
      h("p", {}, standingOf(order)),
      facts(
        ["Item", order.item],
        ["Quantity", order.quantity?.toLocaleString("en-GB")],
        ["Customer", order.customer],
        ["Priority", order.priority && String(order.priority)],
        ["Promised", date(order.promised)],
        ["Next start", order.isUnderWay ? "Under way" : date(order.start)],
        ["Planned end", date(order.end)],
        ["Chance on time", order.chance !== null && chanceOf(order.chance)],
      ),
      h("div.buttons", {}, order.start && chart("Show on the chart"), !isHeld && chart(why, ["why", 1])),
    );
    refill(
      this.actions,
      may("report") && [
        order.order && button(isHeld ? "Release" : "Put on hold", () => this.preview({ action: isHeld ? "release" : "hold" })),
        !order.repeats && button("Change the date", () => this.askDate()),
      ],
    );
  }

  // Clears the way for a form or a preview, and returns the signal of its end.
  beginTrial(title, ...content) {
    this.trying?.abort();
    fill(this.trial, title && h("h3", {}, title), content);
    this.refresh();
    return (this.trying = new AbortController()).signal;
  }

  endTrial() {
    this.beginTrial();
  }

  askDate() {
    const { live, order } = this, due = live.dateInput(order.promised ?? order.end ?? live.data.now, { required: true });
    const planned = order.end && button("Use the planned end", () => (due.value = live.clock.toInput(60 * Math.ceil(this.order.end / 60))), ".link");
    const send = () => this.preview({ action: "redate", due: live.clock.fromInput(due.value) });
    this.beginTrial("Change the date", form(send, field("Promised for", due), planned, h("div.buttons", {}, h("button.primary", {}, "Preview"), this.cancelButton())));
    due.focus();
  }

  cancelButton() {
    return button("Cancel", () => this.open(this.job));
  }

  async preview(asked) {
    const { live, job, context } = this, name = this.order?.order ?? job, result = h("div", {}, h("p.muted", {}, "Planning it…"));
    const [title, told] = {
      hold: ["If it is put on hold", `${name} is on hold.`],
      release: ["If it is released", `${name} is released.`],
      redate: asked.due && [`If it is promised for ${live.date(asked.due)}`, `${name} is promised for ${live.date(asked.due)}.`],
    }[asked.action] ?? ["Change the date"];
    const signal = this.beginTrial(title, result), repeats = this.order?.repeats;
    const booked = () => {
      toast(told);
      if (!signal.aborted) this.endTrial();
    };
    this.element.focus();
    try {
      const { order, impact, broken, offerId } = await call("order_preview", { site: context.site, author: authorOf(context), job, ...asked }, AbortSignal.any([signal, context.signal]));
      const refusal = h("div"), confirm = bookButton("Confirm", { live, site: context.site, offerId, refusal, booked, again: button("Preview again", () => this.preview(asked)) });
      fill(
        result,
        asked.action === "hold" ? h("p", {}, `No further step${repeats ? " of any of its repeats" : ""} would be planned. Work that is under way goes on.`) : this.outcome(order),
        broken > 0 && alarm(`The plan would break ${counted(broken, "more rule")}.`),
        impactOn(live, impact, job),
        refusal,
        h("div.buttons", {}, confirm, this.cancelButton()),
      );
    } catch (error) {
      fill(result, alarm(error.message), this.cancelButton());
    }
  }

  outcome(order) {
    if (!order) return h("p", {}, "None of its steps would be planned yet.");
    return [
      h("p", {}, order.end && `It would end ${this.live.date(order.end)}.`, order.end && h("br"), standingOf(order)),
      order.late > 0 && h("p.muted", {}, "Later searches may still bring it forward. To insist, move its tasks on the chart."),
    ];
  }
}
