import { showError, h } from "../dom.js";

export function select(labels, value, properties) {
  const options = Object.entries(labels).map(([key, label]) => h("option", { value: key }, label));
  return h("select", { value, ...properties }, options);
}

// A handler that runs once at a time within `card`. Buttons are not disabled, since they would lose the focus.
export function busy(card, work) {
  return async (...given) => {
    if (card.ariaBusy === "true") return;
    card.ariaBusy = "true";
    try {
      await work(...given);
    } catch (error) {
      showError(error);
    } finally {
      card.ariaBusy = "false";
    }
  };
}
