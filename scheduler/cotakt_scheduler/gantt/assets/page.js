// The page around the chart.

const ZOOM_STEP = 1.6, DRAG_THRESHOLD = 4, MOST_SUGGESTIONS = 2000, NOTES_AT_A_TIME = 200;

const plan = JSON.parse(byId("data").textContent);
const clock = new Clock(plan.zone);
const [scroller, tip, find] = ["scroller", "tip", "find"].map(byId);
const chart = new Chart(plan, clock, {
  scroller, extent: byId("extent"), labels: byId("labels"), canvas: byId("chart"), axis: byId("axis"),
});

function labelOf(line) {
  const label = line.heading
    ? element("div", { className: "heading" }, line.heading)
    : element("div", { className: line.kind, title: line.id }, icon(line.kind), element("bdi", {}, line.id), element("small", {}, line.note));
  label.style.height = `${line.height}px`;
  return label;
}

function legendItems() {
  return LEGEND.filter(([, , isUsed]) => !isUsed || plan.rows.some(isUsed)).map(([name, mark]) => {
    const swatch = element("canvas", {});
    mark(sizedPen(swatch, 30, 20), 1, 3, 24, 14);
    return element("li", {}, swatch, name);
  });
}

function select(bar) {
  if (bar !== chart.current) {
    chart.current = bar;
    if (bar) tip.replaceChildren(...detailsOf(bar));
    chart.draw();
  }
  placeTooltip();
}

function placeTooltip() {
  const bar = chart.current;
  const [x, y, width, height] = bar ? chart.box(bar, bar.start, bar.end) : [];
  tip.hidden = !bar || x + width < 0 || x > chart.view.width || y + height < 0 || y > chart.view.height;
  if (tip.hidden) return;
  const frame = chart.canvas.getBoundingClientRect();
  const below = frame.top + y + height + 8;
  tip.style.left = "0";
  tip.style.left = `${Math.max(Math.min(frame.left + x, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : Math.max(frame.top + y - tip.offsetHeight - 8, 0)}px`;
}

function goTo(bar) {
  if (!bar) return;
  chart.reveal(bar);
  select(bar);
}

const firstBar = (wanted) => chart.rows.flatMap((row) => row.bars).find((bar) => bar.isWork && wanted(bar.task));

// An exact job wins, so that "order1" does not also match "order10".
function matchingTasks(text) {
  const ofJob = plan.tasks.filter((task) => task.job === text);
  const wanted = text.trim().toLowerCase();
  const mentions = (task) => [task.id, task.job, task.step, task.type, ...task.crew, ...task.parts.flatMap(([, , crew]) => crew)].some((name) => name.toLowerCase().includes(wanted));
  return new Set(ofJob.length ? ofJob : plan.tasks.filter(mentions));
}

function search(text = find.value) {
  find.value = text;
  const current = chart.current;
  chart.matches = text ? matchingTasks(text) : null;
  byId("matches").textContent = chart.matches ? `${chart.matches.size} of ${plan.tasks.length} tasks` : "";
  chart.arrange(byId("only").checked ? chart.matches : null, byId("group").value);
  chart.labels.replaceChildren(...chart.lines.map(labelOf));
  chart.draw();
  const row = chart.rows.find(({ id, kind }) => id === current?.row.id && kind === current.row.kind);
  select(row?.stops.find(({ id, task, start }) => id === current.id && task === current.task && start === current.start) ?? null);
}

function toggleJob(bar) {
  const name = bar?.task ? bar.task.job || bar.task.id : "";
  search(name === find.value ? "" : name);
}

function zoom(factor, anchorX) {
  const bar = chart.current;
  chart.zoomTo(chart.zoom * factor, anchorX ?? (bar && !tip.hidden ? chart.x(bar.start) : undefined));
  placeTooltip();
}

function neighbour(across, down) {
  const bar = chart.current;
  if (!bar) return chart.rows[0]?.stops[0];
  if (across) return bar.row.stops[bar.row.stops.indexOf(bar) + across];
  const distance = (other) => Math.abs(other.start - bar.start);
  return chart.rows[chart.rows.indexOf(bar.row) + down]?.stops.reduce((best, other) => (distance(other) < distance(best) ? other : best));
}

function listenToKeys() {
  const actions = {
    ArrowLeft: () => goTo(neighbour(-1, 0)),
    ArrowRight: () => goTo(neighbour(1, 0)),
    ArrowUp: () => goTo(neighbour(0, -1)),
    ArrowDown: () => goTo(neighbour(0, 1)),
    Enter: () => toggleJob(chart.current),
    Escape: () => { select(null); search(""); },
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    0: () => zoom(0),
  };
  scroller.onkeydown = (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  };
  scroller.onfocus = () => scroller.matches(":focus-visible") && goTo(chart.current ?? neighbour(0, 0));
}

function listenToPointer() {
  const inChart = (event) => {
    const frame = chart.canvas.getBoundingClientRect();
    return [event.clientX - frame.left, event.clientY - frame.top];
  };
  let dragged = 0;
  chart.extent.onpointerdown = () => (dragged = 0);
  chart.extent.onpointermove = (event) => {
    if (event.buttons !== 1) return select(chart.barAt(...inChart(event)));
    dragged += Math.hypot(event.movementX, event.movementY);
    scroller.scrollBy(-event.movementX, -event.movementY);
  };
  chart.extent.onpointerleave = (event) => event.pointerType === "mouse" && select(null);
  chart.extent.onclick = (event) => {
    if (dragged > DRAG_THRESHOLD) return;
    select(chart.barAt(...inChart(event)));
    toggleJob(chart.current);
  };
  scroller.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 50)), inChart(event)[0]);
  }, { passive: false });
}

function listenToControls() {
  find.oninput = byId("only").onchange = byId("group").onchange = () => search();
  find.addEventListener("keydown", (event) => event.key === "Enter" && goTo(firstBar((task) => chart.matches?.has(task))));
  byId("zoom-in").onclick = () => zoom(ZOOM_STEP);
  byId("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
  byId("fit").onclick = () => zoom(0);
  byId("colour").onchange = (event) => { chart.colourBy(event.target.value); chart.draw(); };
  scroller.onscroll = () => { chart.draw(); placeTooltip(); };
  new ResizeObserver(scroller.onscroll).observe(scroller);
}

function jumpTo(task) {
  showView("chart");
  if (!firstBar((other) => other === task)) byId("group").value = "";
  search(chart.matches?.has(task) ? find.value : "");
  const pixels = (task.end - task.start) * chart.scale;
  if (pixels > 0 && pixels < 30) chart.zoomTo((chart.zoom * 90) / pixels);
  goTo(firstBar((other) => other === task));
}

function noteElements(entries) {
  const shown = entries.slice(0, NOTES_AT_A_TIME).map(([text, index]) =>
    index === null ? element("p", {}, text) : element("button", { onclick: () => jumpTo(plan.tasks[index]) }, text));
  const rest = entries.slice(NOTES_AT_A_TIME);
  if (!rest.length) return shown;
  const more = element("button", { onclick: () => more.replaceWith(...noteElements(rest)) }, `Show more (${rest.length} left)`);
  return [...shown, more];
}

function showHeaderAndPanels() {
  Object.assign(byId("status"), { textContent: plan.status, className: plan.valid ? "" : "invalid" });
  byId("facts").append(...definitions(plan.headline));
  byId("zone").textContent = plan.zone;
  const jobs = [...new Set(plan.tasks.map((task) => task.job))].filter(Boolean);
  byId("jobs").append(...jobs.slice(0, MOST_SUGGESTIONS).map((value) => element("option", { value })));
  for (const value of new Set(plan.rows.map((row) => row.kind))) byId("group").append(element("option", { value }, GROUP_NAMES[value]));
  if (jobs.length < 2) byId("colour").value = "type";
  byId("legend").append(...legendItems());
  for (const [heading, entries] of plan.notes) byId("notes").append(element("h2", {}, heading), ...noteElements(entries));
  byId("notes").hidden = !plan.notes.length;
}

showHeaderAndPanels();
chart.colourBy(byId("colour").value);
search();
listenToKeys();
listenToPointer();
listenToControls();
listenToViews();
listenToPrinting();
