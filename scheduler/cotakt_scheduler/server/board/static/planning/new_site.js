// A new site from a workbook. The file is checked as soon as it is chosen.

import { call, change } from "../api.js";
import { actionButton, button, field, fill, form, h } from "../dom.js";
import { SiteClock, counted } from "../times.js";
import { address, alarm, facts, table } from "./live.js";

const LARGEST_MB = 64;
const TEMPLATES = ["plant", "theatre", "factory", "hospital"], PATIENCE = { timeout: 600_000 };
const NOUNS = { orders: "order", tasks: "task", items: "item", work_centres: "work centre", agents: "agent", resources: "resource" };

export function show(root, { signal }) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone, zones = [...new Set([own, "UTC", ...Intl.supportedValuesOf("timeZone")])];
  const file = h("input", { type: "file", hidden: true, accept: ".xlsx,.xlsm,.json,.yaml,.yml" }), result = h("div", { "aria-live": "polite" });
  const zone = h("select", {}, zones.map((each) => h("option", {}, each)));
  const clock = h("select", {}, h("option", { value: "" }, "Real time"), h("option", { value: "own" }, "Stopped at the workbook's start, to try things out"));
  const name = h("input", { required: true, maxLength: 63, pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*", title: "Letters, digits, dots, dashes and underscores" });
  let chosen, checking;

  const check = async () => {
    if (!chosen) return;
    checking?.abort();
    const until = AbortSignal.any([(checking = new AbortController()).signal, signal]), picked = chosen;
    fill(result, h("p.empty", {}, `Reading ${picked.name}…`));
    try {
      const upload = { file: picked.name, data: await (picked.data ??= encoded(picked)), zone: zone.value, clock: clock.value };
      const found = await call("check_file", upload, until, PATIENCE);
      if (!until.aborted) fill(result, found.faults ? faultsIn(upload.file, found) : ready(upload, found, name, result));
    } catch (error) {
      if (!until.aborted) fill(result, alarm(error.message));
    }
  };
  file.onchange = () => {
    chosen = file.files[0] ?? chosen;
    file.value = ""; // Or choosing the same file, once it is mended, would do nothing.
    check();
  };
  zone.onchange = clock.onchange = check;
  const choose = button("Choose a workbook…", () => file.click(), ".primary");
  const fields = form(check, field("Time zone, if the workbook names none", zone), field("The site's clock", clock), h("div.buttons", {}, file, choose));
  const examples = TEMPLATES.map((kind) => actionButton(kind, () => download(kind), ".link"));
  root.classList.add("planning");
  root.append(
    h("div.sheet", {}, h("section.card", {}, h("h1", {}, "Make a site from a workbook"), h("p.buttons", {}, "To start from an example, download one:", examples), fields), result),
  );
}

function encoded(file) {
  if (file.size > LARGEST_MB * 2 ** 20) throw new Error(`${file.name} is over ${LARGEST_MB} MB. Make the site with \`cotakt site create\`.`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

async function download(kind) {
  const { data } = await call("template", { kind }), href = URL.createObjectURL(new Blob([Uint8Array.from(atob(data), (each) => each.charCodeAt(0))]));
  h("a", { href, download: `${kind}.xlsx` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function bySheet(faults) {
  const rowOf = ({ cell }) => Number(cell.replace(/\D/g, ""));
  return [...Map.groupBy(faults, (each) => each.sheet)].map(([sheet, own]) => {
    if (!sheet) return h("ul", {}, own.map(({ about, cause }) => h("li", {}, about && `${about}: `, cause)));
    return [h("h2", {}, "Sheet ", h("bdi", {}, sheet)), table(["Cell", "Column", "What is wrong"], own.sort((a, b) => rowOf(a) - rowOf(b)).map(({ cell, about, cause }) => [cell, about, cause]))];
  });
}

function faultsIn(file, { faults, faultCount }) {
  const advice = `${file} has ${counted(faultCount, "fault")}. Mend ${faultCount > 1 ? "them" : "it"}, save the file, and choose it again.`;
  return h("section.card.faults", {}, alarm(advice), bySheet(faults), faultCount > faults.length && h("p.muted", {}, `These are the first ${faults.length}.`));
}

function ready(upload, { name: title, zone, start, counts, warnings }, name, result) {
  const refusal = h("div"), create = h("button.primary", {}, "Make the site");
  const send = async () => {
    const site = name.value;
    create.disabled = true;
    try {
      const found = await change("create_site", { ...upload, site }, PATIENCE);
      if (found.faults) fill(result, faultsIn(upload.file, found));
      else if (result.isConnected) location.hash = address("plan", site);
    } catch (error) {
      fill(refusal, alarm(error.message));
    }
    create.disabled = false;
  };
  name.value ||= upload.file.replace(/\.\w+$/, "").normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^\w.-]+/g, "-").replace(/^[._-]+|-+$/g, "").slice(0, 63);
  const contents = Object.entries(counts).map(([kind, count]) => counted(count, NOUNS[kind])).join(", ");
  const isFar = start && !upload.clock && Math.abs(start - Date.now() / 1000) > 86400;
  return h(
    "section.card.faults",
    {},
    h("h2.good", {}, `✓ ${upload.file} is sound`),
    facts(["Title", title], ["It has", contents], ["Time zone", zone], ["Its start", start && new SiteClock(zone || "UTC").moment(start)]),
    isFar && h("p.warn", {}, "△ That start is not today. On real time, the site plans from now, and keeps the workbook's other dates."),
    warnings.length > 0 && [h("h3", {}, "Worth a look"), bySheet(warnings)],
    form(send, field("Name of the site", name), refusal, h("div.buttons", {}, create)),
  );
}
