// Elements are only ever built from nodes and text, so nobody's id or name can become markup.

// h("button.primary", {onclick, "aria-label": "Save"}, "Save"). Children may be lists, or false to leave one out.
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (label, onclick, style = "") => h(`button${style}`, { type: "button", onclick }, label);
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit(event);
  };
  return h("form", { onsubmit: submit }, children);
}

// `actions` are buttons. The message stays while one of them has the focus or the pointer.
export function toast(message, ...actions) {
  const note = h("div.toast", {}, h("span", {}, message), actions, h("button", { "aria-label": "Dismiss" }, "×"));
  const expire = () => (note.matches(":hover, :focus-within") ? setTimeout(expire, 2000) : note.remove());
  note.onclick = (event) => event.target.closest("button") && note.remove();
  setTimeout(expire, actions.length ? 20_000 : 8000);
  fill(document.getElementById("toasts"), note);
}

export function complain(error) {
  if (error.name !== "AbortError") toast(`⚠ ${error.message}`);
}
