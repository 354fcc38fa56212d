// What is printed: all of the view, laid out for paper. The chart comes with the orders and every row's list.

// Pixels that fit both A4 and Letter, lying on their sides.
const PAPER_WIDTH = 970, PAPER_LABEL_WIDTH = 150, BAND_HEIGHT = 620, HEADER_HEIGHT = 110, PRINT_DENSITY = 2;
const READABLE_BAR = 48, LEAST_ZOOM = 1.5, MOST_BANDS = 60, LOAD_COLUMNS = 5;
const NAME_LINE = 16, NAME_LINE_HEIGHT = 13, MOST_NAME_LINES = 6; // Characters that fit on a line of a row's name, and its pixels.
const SHORT_CELL = 16; // Characters that stay on one line, such as a time. A very long word may break anywhere.
const PERIODS = [MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, ...[1, 2, 3, 4, 6, 8, 12, 18].map((hours) => hours * HOUR), ...[1, 2, 4, 7, 14, 28].map((days) => days * DAY)];

// Some rows of the chart over one period, which fit on a page.
class Band extends Chart {
  constructor(lines, [from, to]) {
    super(plan, clock, { canvas: element("canvas", {}), axis: element("canvas", {}) });
    const width = PAPER_WIDTH - PAPER_LABEL_WIDTH;
    let height = 0;
    for (const line of lines) [line.top, height] = [height, height + line.height];
    Object.assign(this, { lines, density: PRINT_DENSITY, scale: (width - 2 * MARGIN) / Math.max(to - from, 1) });
    this.view = { left: (from - plan.start) * this.scale, top: 0, width, height };
  }

  measure() {}

  figure(caption) {
    this.draw();
    const labels = element("div", { className: "labels" }, ...this.lines.map(labelOf));
    return element("figure", {}, element("figcaption", {}, caption), element("small", {}, plan.zone), this.axis, labels, this.canvas);
  }
}

// Shares rows out among bands. Each band repeats its group's heading. The first has `taken` less room.
function inBands(rows, taken = 0) {
  const bands = [];
  let room = 0;
  for (const row of rows) {
    const isNewGroup = row.kind !== bands.at(-1)?.at(-1).kind, isFull = row.height + isNewGroup * HEADING_HEIGHT > room;
    if (isFull) bands.push([]);
    const lines = isFull || isNewGroup ? [{ heading: GROUP_NAMES[row.kind], height: HEADING_HEIGHT }, row] : [row];
    bands.at(-1).push(...lines);
    room = lines.reduce((left, line) => left - line.height, isFull ? BAND_HEIGHT - (bands.length === 1) * taken : room);
  }
  return bands;
}

// Periods of one length that cover all the spans, which come by start. Times between them are passed over.
function periodsOver(spans, length) {
  const periods = [], step = PERIODS.findLast((each) => each <= Math.min(length / 4, HOUR)) ?? 1;
  for (const [begins, end] of spans) {
    for (let covered = periods.at(-1)?.[1] ?? -Infinity; covered < end; covered += length) {
      if (covered < begins) covered = Math.max(covered, begins - ((begins + clock.offset(begins)) % step));
      periods.push([covered, covered + length]);
    }
  }
  return periods;
}

// The longest periods in which most bars can be named, as far as the paper allows. None if the whole plan is one.
function readablePeriods(rows) {
  const bars = rows.flatMap((row) => row.bars);
  const spans = bars.flatMap(({ begins, pauses, end }) => [...pauses, [end]].map(([until], index) => [pauses[index - 1]?.[1] ?? begins, until]));
  spans.sort(([one], [other]) => one - other);
  const lengths = bars.filter((bar) => bar.isWork && bar.end > bar.start).map((bar) => bar.end - bar.start).sort((one, other) => one - other);
  const wanted = (lengths[Math.floor(lengths.length / 3)] * (PAPER_WIDTH - PAPER_LABEL_WIDTH)) / READABLE_BAR;
  const span = plan.end - plan.start, most = MOST_BANDS / inBands(rows).length;
  if (!(LEAST_ZOOM * wanted < span)) return [];
  for (const length of PERIODS.filter((each, index) => each < span && !(PERIODS[index + 1] <= wanted))) {
    const periods = periodsOver(spans, length);
    if (periods.length <= most) return periods;
  }
  return [];
}

function printedChart() {
  const whole = new Chart(plan, clock, {});
  whole.arrange(null, "");
  const nameHeight = ({ id }) => NAME_LINE_HEIGHT * Math.min(Math.ceil(id.length / NAME_LINE), MOST_NAME_LINES) + 4;
  const rows = whole.lines.filter((line) => !line.heading), periods = readablePeriods(rows);
  for (const row of rows) row.height = Math.max(row.height, nameHeight(row));
  const figures = (title, shown, period, taken) => inBands(shown, taken).map((lines, index) =>
    new Band(lines, period).figure(`${title}: ${period.map((instant) => clock.brief(instant)).join(" to ")}${index ? ", more rows" : ""}`));
  const usedIn = ([from, to]) => rows.filter((row) => [...row.bars, ...row.holds].some(({ start, begins = start, end }) => begins <= to && end >= from));
  return [
    element("ul", { className: "legend" }, ...legendItems()),
    ...figures("The whole plan", rows, [plan.start, plan.end], HEADER_HEIGHT),
    ...periods.flatMap((period, index) => figures(`Part ${index + 1} of ${periods.length}`, usedIn(period), period)),
  ];
}

// A table with all its rows, under a title that is repeated on each of its pages.
function printedTable(title, [made, more]) {
  while (!more.hidden) more.onclick();
  for (const cell of made.querySelectorAll("td")) {
    const text = cell.textContent;
    if (/\S{20}/.test(text)) cell.classList.add("long");
    else if (text.length <= SHORT_CELL) cell.classList.add("brief");
  }
  made.tHead.prepend(element("tr", {}, element("th", { className: "title", colSpan: made.tHead.rows[0].cells.length }, element("bdi", {}, title))));
  return made;
}

const printedOrders = () => (plan.orders.length ? [printedTable("Orders", ordersView())] : []);
const printedList = (row) => printedTable(row.kind === "other" ? "Tasks with no crew" : `List for ${row.id}`, listOf(row));
const printedNotes = () => plan.notes.flatMap(([heading, entries]) =>
  [element("h2", {}, heading), element("div", { className: "notes" }, ...entries.map(([text]) => element("p", {}, text)))]);

function printedLoad() {
  const firsts = plan.load.days.map((_, index) => index).filter((index) => index % LOAD_COLUMNS === 0);
  return [loadKey(), ...(firsts.length ? firsts : [0]).map((first) => printedTable("Load", loadTable(first, first + LOAD_COLUMNS)))];
}

const PRINTED = {
  chart: () => [...printedChart(), ...printedNotes(), ...printedOrders(), ...listedRows().map(printedList)],
  orders: printedOrders,
  lists: () => [printedList(listedRows()[byId("whose").value])],
  load: printedLoad,
};

function listenToPrinting() {
  const printout = byId("printout");
  const prepare = () => printout.replaceChildren(...PRINTED[document.querySelector('#views [aria-pressed="true"]').value]());
  addEventListener("beforeprint", prepare);
  addEventListener("afterprint", () => printout.replaceChildren());
  byId("print").onclick = () => print();
}
