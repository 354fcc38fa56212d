// What a planner values: teach it, read it, and approve it.

import { call } from "../api.js";
import { field, fill, form, h } from "../dom.js";
import { exampleCard } from "./example.js";
import { questionCard } from "./question.js";
import { treeCard } from "./tree.js";
import { inForceCard, learntCard } from "./weights.js";

export async function show(root, { site, session, may, parameters, signal }) {
  const asked = parameters.get("planner") ?? "";
  const load = () => call("GetValues", { siteId: site }, signal);
  const first = await load();
  // Without tokens, a planner is the name under which they last overrode the plan.
  const planner = asked || session.name || localStorage.getItem("cotakt.author") || first.caller;
  const learnt = h("div.stack"), inForce = h("div.stack");
  const page = {
    may,
    planner,
    call: (name, body) => call(name, { siteId: site, ...body }, signal),
    refresh: () => load().then(draw),
    found: first,
  };

  function draw(found) {
    page.found = found;
    const planners = found.planners ?? [];
    const own = planners.filter((each) => each.planner === planner), others = planners.filter((each) => !own.includes(each));
    const shared = found.shared && (others.length > 0 || own.length === 0) ? [found.shared] : [];
    const nothing = h("section.card", {}, h("h2", {}, "Nothing has been learnt yet"), h("p.muted", {}, "Answer some questions, or override a plan."));
    const cards = [...own, ...others, ...shared].map((values) => learntCard(page, values));
    fill(learnt, cards.length ? cards : nothing);
    fill(inForce, inForceCard(page, found));
  }

  draw(first);
  const teaching = may("report") && [questionCard(page), treeCard(page), exampleCard(page)];
  root.append(h("div.values", {}, heading(page, parameters), h("div.stack", {}, teaching), h("div.stack", {}, inForce, learnt)));
}

function heading({ may, planner, found }, parameters) {
  const name = h("input", { value: planner, required: true, maxLength: 200 });
  const change = () => {
    parameters.set("planner", name.value.trim());
    location.hash = `#${parameters}`;
  };
  return h(
    "header",
    {},
    h("div", {}, h("h1", {}, planner === found.caller ? "What you value" : ["What ", h("bdi", {}, planner), " values"]), h("p.muted", {}, "Nothing steers the site until it is approved, and nothing overrides a hard rule.")),
    may("manage") && form(change, field("Planner", name), h("button", {}, "Switch")),
  );
}
