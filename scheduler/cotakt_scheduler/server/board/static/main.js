// Signing in, the tabs, and the address: #page=plan&site=ID.

import { attempt, call, kept, newId, signIn, signOut, token } from "./api.js";
import { button, field, fill, form, h } from "./dom.js";
import { PAGES } from "./pages.js";
import { Proposals } from "./proposals.js";

const top = document.getElementById("top"), page = document.getElementById("page");
const brand = () => h("span.brand", {}, h("img", { src: "static/icon.svg", alt: "" }), h("b", {}, "Cotakt"));
const address = (parameters) => `#${new URLSearchParams(parameters)}`;
const PATIENCE = 3000;
const sheets = new Map();
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  try {
    await open(await sessionOf(signal), signal);
  } catch (error) {
    if (signal.aborted) return;
    if (error.code === "UNAUTHENTICATED") askForToken();
    else fill(page, notice("The board cannot be shown", error.message, button("Try again", route)));
    if (error.isPassing) setTimeout(() => signal.aborted || route(), 2000);
  }
}

// A worker's page opens with no network too, as it last was. Its session then `isKept`.
async function sessionOf(signal) {
  const last = kept(location.hash)?.session;
  if (!last) return call("session", {}, signal);
  return attempt("session", {}, { id: newId(), signal, timeout: PATIENCE }).catch((error) => {
    if (!error.isPassing) throw error;
    return { ...last, isKept: true };
  });
}

async function open(session, signal) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const may = (role) => session.roles.includes(role);
  const pages = PAGES.filter((each) => each.roles.some(may) && (each.alsoNeeds ?? []).every(may));
  const chosen = pages.find((each) => each.id === parameters.get("page")) ?? pages[0];
  const site = parameters.get("site") ?? session.sites[0];
  showTabs(session, pages, chosen, site);
  if (!chosen) return fill(page, notice("Nothing to show", 'This token needs the role "read" or "work".'));
  if (!chosen.isSiteless && !session.sites.includes(site)) return awaitSite(site, may, signal);
  document.title = [chosen.title, !chosen.isSiteless && site, "Cotakt"].filter(Boolean).join(" · ");
  const proposals = new Proposals(site), showsProposal = chosen.id === "proposal" || parameters.has("proposal");
  if (may("read") && chosen.id !== "work" && session.sites.includes(site)) proposals.follow(top.querySelector("[data-page=proposal]"), showsProposal, signal);
  const [module] = await Promise.all([chosen.load(), chosen.style && loadStyle(chosen.style)]);
  if (signal.aborted) return;
  const root = h("div.root");
  fill(page, root);
  await module.show(root, { site, session, may, parameters, proposals, signal });
}

function awaitSite(site, may, signal) {
  const upload = may("manage") && button("Make a site from a workbook", () => (location.hash = address({ page: "new" })), ".primary");
  const advice = "Make one with `cotakt site create`, or try `cotakt demo`. It will appear here.";
  fill(page, notice(site ? `There is no site “${site}” here` : "There is no site yet", advice, upload));
  const again = async () => {
    const { sites } = await call("session", {}, signal).catch(() => ({ sites: [] }));
    if (signal.aborted) return;
    if (sites.includes(site ?? sites[0])) route();
    else setTimeout(again, 1000);
  };
  setTimeout(again, 1000);
}

function loadStyle(path) {
  const load = (onload) => document.head.append(h("link", { rel: "stylesheet", href: `static/${path}`, onload, onerror: onload }));
  if (!sheets.has(path)) sheets.set(path, new Promise(load));
  return sheets.get(path);
}

function showTabs(session, pages, chosen, site) {
  const tab = ({ id, title }) =>
    h("a", { href: address({ page: id, ...(site && { site }) }), "data-page": id, "aria-current": id === chosen.id ? "page" : undefined }, title);
  const choose = (event) => (location.hash = address({ page: chosen.isSiteless ? pages[0].id : chosen.id, site: event.target.value }));
  const options = session.sites.map((id) => h("option", {}, id));
  const leave = () => {
    signOut();
    route();
  };
  fill(
    top,
    brand(),
    chosen && options.length > 0 && h("select", { "aria-label": "Site", value: site, onchange: choose }, options),
    h("nav", { "aria-label": "Pages" }, pages.length > 1 && pages.map(tab)),
    session.name && [h("bdi.who", {}, session.name), button("Sign out", leave)],
  );
}

function askForToken() {
  const refused = token() !== null;
  signOut();
  const input = h("input", { type: "password", required: true, autocomplete: "current-password", pattern: "\\s*[!-~]+\\s*" });
  const remember = h("input", { type: "checkbox" });
  const enter = () => {
    signIn(input.value.trim(), remember.checked);
    route();
  };
  const fields = form(
    enter,
    field("Token", input),
    h("label", {}, remember, " Stay signed in on this device"),
    refused && h("p.alarm", { role: "alert" }, "⚠ That token is not valid, or no longer."),
    h("button.primary", {}, "Sign in"),
  );
  fill(top, brand());
  fill(page, notice("Sign in", "Paste the token that you were given.", fields));
  input.focus();
}

function notice(title, text, ...more) {
  return h("div.sheet", {}, h("section.card", {}, h("h1", {}, title), h("p", {}, text), more));
}

addEventListener("hashchange", route);
addEventListener("signedout", route);
route();
