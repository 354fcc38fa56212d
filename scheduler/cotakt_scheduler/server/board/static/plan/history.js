// Who did what, as the site has it, with a way to undo or correct each step.

import { button, field, fill, h } from "../dom.js";
import { nameField } from "./authors.js";
import { instantInput, showPreview, showReport } from "./reports.js";

const PAGE = 30;

export function showHistory(panel, search = "") {
  const body = panel.open("History"), list = h("div"), { model } = panel;
  const find = h("input", { type: "search", value: search, placeholder: "Name, job, task", oninput: () => panel.refresh() });
  const changesOnly = h("input", { type: "checkbox", onchange: () => panel.refresh() });
  const seesWork = panel.mayChange || panel.context.may("pace");
  let count = PAGE;
  const older = () => {
    count *= 3;
    panel.refresh();
  };
  const asked = () => ({ count, search: find.value.trim(), ...(changesOnly.checked && { changesOnly: true }) });
  const filters = [field("Search the history", find), seesWork && h("label", {}, changesOnly, " Leave out reports of work")];
  fill(body, h("div.filters", {}, panel.mayChange && nameField(panel.context), filters), list);
  panel.refresh = panel.follow(list, () => JSON.stringify([model.held.revision, model.decided, asked()]), async () => {
    const { steps, hasMore } = await panel.call("history", asked()), back = () => showHistory(panel, find.value);
    if (!steps.length) return h("p.muted", {}, find.value.trim() ? "Nothing matches." : "Nothing has been reported yet.");
    return [h("ol.items.history", {}, steps.map((step) => entry(panel, step, back))), hasMore && button("Show older", older, ".link")];
  });
  panel.refresh();
}

const byline = ({ model }, { author, time }) => [author || "Someone unnamed", time && model.time(time)].filter(Boolean).join(", ");

function entry(panel, step, back) {
  const { id, text, undoneBy, fields, isCorrection, needs } = step, isUndone = undoneBy !== undefined;
  const action = (label, show) => h("button", { onclick: () => show(panel, step, back), "aria-label": `${label}: ${text}`, "data-key": `${label} ${id}` }, label);
  const words = h("span", {}, h(isUndone ? "s" : "span", {}, text), h("small", {}, byline(panel, step), isUndone && ` · taken back${undoneBy && ` by ${undoneBy}`}`));
  const actions = [action("Undo", showUndo), fields.length > 0 && action("Correct", showCorrection), isCorrection && action("Remove", showRemoval)];
  return h("li", {}, h("div.entry", {}, words, panel.context.may(needs) && !isUndone && h("div.buttons", {}, actions)));
}

function showUndo(panel, step, back = () => panel.leave()) {
  const report = { change: { undo: step.id }, summary: `This takes back: ${step.text}`, told: "Undone.", done: back };
  showPreview(panel, panel.open("Undo"), report, back);
}

// Undoing a correction brings back what it corrected. This does not.
export function showRemoval(panel, step, back = () => panel.leave()) {
  const report = { change: { undo: step.id, wholly: true }, summary: `This removes: ${step.text}`, told: "Removed.", done: back };
  showPreview(panel, panel.open("Remove"), report, back);
}

export function showCorrection(panel, step, back = () => panel.leave()) {
  const controls = step.fields.map((each) => ({ ...each, ...control(panel.model, each) }));
  const first = controls.map(({ read }) => JSON.stringify(read()));
  const parts = [h("p", {}, step.text, h("small", {}, byline(panel, step))), controls.map(({ label, inputs }) => inputs.map((input) => field(label, input)))];
  const read = () => {
    // Only what was edited is sent, so that a time keeps its seconds.
    const edited = controls.filter(({ read }, index) => JSON.stringify(read()) !== first[index]);
    return { change: { correct: step.id, values: Object.fromEntries(edited.map(({ name, read }) => [name, read()])) }, told: "Corrected.", done: back };
  };
  showReport(panel, "Correct", parts, read, back);
}

// Opens `show` on the step with this id.
export function withStep(panel, id, show) {
  panel.load(panel.open("History"), "Looking it up…", async () => {
    const [step] = (await panel.call("history", { step: id })).steps;
    return step ? show(panel, step) : h("p", {}, "The site no longer remembers that step.");
  });
}

function control(model, { type, value }) {
  if (type === "crew") {
    const choice = (id) => h("select", { value: id }, h("option", { value: "" }, "Nobody named"), model.agents.map((each) => h("option", { value: each.id }, each.id)));
    const inputs = (value.length ? value : [""]).map(choice);
    return { inputs, read: () => inputs.map((each) => each.value).filter(Boolean) };
  }
  if (type === "time") {
    const input = instantInput(model, value);
    return { inputs: [input], read: () => (input.value ? model.clock.fromInput(input.value) : 0) };
  }
  const isNumber = type === "number";
  const input = h("input", isNumber ? { type, min: 0, step: "any", value: value ?? "", required: value !== null } : { maxLength: 200, value });
  return { inputs: [input], read: () => (isNumber ? input.valueAsNumber : input.value) };
}
