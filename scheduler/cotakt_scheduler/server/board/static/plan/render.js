// Draws what is in view, and no more, so that the cost of a frame does not grow with the plan.

import { ALARM, FOCUS, INK, drawLabel, fillBox } from "../../gantt/marks.js";
import { roughly } from "../times.js";
import { ACTIVITIES, jobOf, latenessOf, nameOf } from "./model.js";
import { shortened } from "./names.js";
import { WARN, drawIcon, hueOf, symbols, outline } from "./symbols.js";
import { matches } from "./rows.js";

export const AXIS = 38;
const LINE = "#e3e7ec", MUTED = "#566170", FONT = "system-ui, sans-serif";

export function paint(pen, chart) {
  const { width, height, labelWidth, model } = chart, from = chart.timeAt(labelWidth), to = chart.timeAt(width);
  const rows = chart.rows.filter((row) => chart.y(row) < height && chart.y(row) + row.height > AXIS);
  const ticks = model.clock.ticks(from, to, 70 / chart.scale);
  fillBox(pen, "#fff", 0, 0, width, height);
  fillBox(pen, "#f6f7f9", 0, 0, Math.min(width, chart.x(model.now)), height);
  for (const { instant } of ticks.ticks) fillBox(pen, "#edf0f4", Math.round(chart.x(instant)), 0, 1, height);
  for (const row of rows) paintRow(pen, chart, row, from, to);
  paintChain(pen, chart);
  fillBox(pen, FOCUS, chart.x(model.now) - 1, AXIS, 2, height);
  paintSelection(pen, chart);
  fillBox(pen, "#fff", 0, 0, labelWidth, height);
  for (const row of rows) paintName(pen, chart, row);
  fillBox(pen, "#c8cfd8", labelWidth - 1, 0, 1, height);
  paintAxis(pen, chart, ticks);
}

function paintRow(pen, chart, row, from, to) {
  const y = chart.y(row), { model } = chart, { out, off = [] } = row.agent ?? row.resource ?? {};
  const shade = (draw, start, end) => {
    const left = chart.x(Math.max(start, from));
    if (start < to && end > from) draw(pen, left, y, chart.x(Math.min(end, to)) - left, row.height);
  };
  if (chart.marked.has(row.label)) fillBox(pen, "#1b66c914", 0, y, chart.width, row.height);
  const first = (AXIS - y) / chart.thickness - 2, last = (chart.height - y) / chart.thickness;
  const isInView = ({ task, track }) => track >= first && track <= last && task.start <= to && task.end >= from;
  for (const frame of row.frames) if (isInView(frame)) paintHold(pen, chart, frame);
  for (const bar of row.bars) if (isInView(bar)) paintBar(pen, chart, bar);
  pen.globalAlpha = 0.75; // Work that pauses for a break shows through it.
  for (const [start, end] of off) shade(symbols.off, start, end);
  if (out) shade(symbols.out, model.now, out.until ? Math.max(out.until, model.now + 120) : Infinity);
  pen.globalAlpha = 1;
  if (row.due) symbols.due(pen, chart.x(row.due), y + 1, 0, row.height - 2);
  fillBox(pen, LINE, 0, y + row.height - 1, chart.width, 1);
}

// Its name goes before the first bar inside it, if there is room.
function paintHold(pen, chart, frame) {
  const { task: hold, row } = frame, [x, y, width, height] = chart.box(frame), job = hold.job || hold.task, kept = hold.agent ?? hold.resource ?? hold.id;
  const left = Math.max(x, chart.labelWidth), isFaint = chart.selected && jobOf(chart.selected.task) !== job;
  pen.globalAlpha = isFaint ? 0.4 : 1;
  symbols.hold(pen, x, y - 2, width, height + 4, hueOf(job));
  const next = row.bars.find(({ task, track }) => track === frame.track && task.start < hold.end && task.end > hold.start);
  drawLabel(pen, row.agent || row.resource ? [`Held for ${job}`, job] : [`Holds ${kept}`, kept], left, y, (next ? chart.x(next.task.start) : x + width) - left, height);
  pen.globalAlpha = 1;
}

function paintBar(pen, chart, bar) {
  const { task } = bar, { model } = chart, box = chart.box(bar), [x, y, width, height] = box;
  const isStarted = task.state === "running" || task.state === "paused";
  pen.globalAlpha = isFaint(chart, task) ? 0.4 : 1;
  if (task.activity in ACTIVITIES) return paintActivity(pen, chart, bar);
  if (task.state === "done") symbols.done(pen, ...box);
  else if (task.start === task.end) symbols.milestone(pen, ...box);
  else symbols.work(pen, ...box, hueOf(jobOf(task)));
  if (isStarted) symbols.running(pen, ...box, progressOf(task, model.now));
  const left = Math.max(x, chart.labelWidth);
  paintLabel(pen, model, bar, left, y - isStarted, x + width - left, height);
  if (latenessOf(task)) symbols.late(pen, ...box);
  else if (model.riskOf.get(jobOf(task))?.task === task.id && !model.preview.has(task.id)) symbols.unsure(pen, ...box);
  if (chart.broken.has(task.id) && task.state !== "done") symbols.violation(pen, ...box);
  if (task.override) symbols.overridden(pen, ...box);
  if (chart.changed.has(task.id)) symbols.changed(pen, ...box);
  pen.globalAlpha = 1;
}

function paintActivity(pen, chart, bar) {
  const { task } = bar, [x, y, width, height] = chart.box(bar), left = Math.max(x, chart.labelWidth), name = ACTIVITIES[task.activity];
  symbols.done(pen, x, y, width, height);
  outline(pen, INK, 1, task.isUnderWay ? [] : [3, 2], x + 0.5, y + 3.5, width - 1, height - 7);
  drawLabel(pen, [`${name} for ${task.id}`, name], left, y, x + width - left, height);
  pen.globalAlpha = 1;
}

function paintLabel(pen, model, { task, row }, x, y, width, height) {
  if (width < 18) return;
  const sign = { done: "✓ ", paused: "‖ " }[task.state] ?? "", name = nameOf(task);
  const short = (text) => (width < 50 || (task.type && text === sign + name) ? text : shortened(pen, text, width - 8, model.differsAt(text)));
  const isSupplier = row.agent || row.resource, detail = isSupplier || !task.crew.length ? task.job : task.crew.join(", ");
  if (height < 30 || !detail) return drawLabel(pen, [sign + (isSupplier || !detail ? task.id : `${name} · ${detail}`), short(sign + name)], x, y, width, height);
  drawLabel(pen, [short(sign + name)], x, y + height / 2 - 13, width, 13);
  pen.globalAlpha *= 0.75;
  drawLabel(pen, [short(detail)], x, y + height / 2, width, 13);
  pen.globalAlpha /= 0.75;
}

// By the units that are reported, or else by the time that has passed.
export function progressOf(task, now) {
  const left = task.left ?? 0;
  if (task.quantity > 1 && left < task.quantity) return 1 - left / task.quantity;
  if (!task.end || task.isEndless) return 0;
  return Math.max(0, Math.min(1, (now - task.start) / (task.end - task.start || 1)));
}

function isFaint({ search, selected, chain, changed, model }, task) {
  if (model.preview.size) return !changed.has(task.id);
  if (search && !matches(task, search)) return true;
  return Boolean(selected) && jobOf(task) !== jobOf(selected.task) && !chain.includes(task.id);
}

// From each task to the one that it holds up.
function paintChain(pen, chart) {
  const boxes = chart.chain.map((id) => chart.barOf(id)).map((bar) => bar && chart.box(bar));
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 });
  boxes.slice(1).forEach((cause, index) => {
    if (!cause || !boxes[index]) return;
    const [x, y, , height] = boxes[index], fromX = cause[0] + cause[2], fromY = cause[1] + cause[3] / 2, toY = y + height / 2;
    const bend = Math.abs(toY - fromY) > 1 ? 14 : 0;
    pen.stroke(new Path2D(`M${fromX} ${fromY}C${fromX + bend} ${fromY} ${x - bend} ${toY} ${x} ${toY}m-5 -4l5 4l-5 4`));
  });
}

function paintSelection(pen, chart) {
  const { selected, ghost, model } = chart;
  if (selected) symbols.selected(pen, ...chart.box(selected));
  if (!ghost) return;
  const { task } = ghost, box = chart.box(ghost), [x, y] = box;
  symbols.work(pen, ...box, hueOf(jobOf(task)));
  outline(pen, INK, 2, [4, 2], ...box);
  const text = [ghost.row.agent?.id, model.time(task.start)].filter(Boolean).join(", ");
  tag(pen, text, INK, x, y - 22 < AXIS ? y + box[3] + 4 : y - 22);
}

function tag(pen, text, colour, x, y, centred = false) {
  pen.font = `600 12px ${FONT}`;
  const width = pen.measureText(text).width + 12, left = centred ? x - width / 2 : x;
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(left, y, width, 18, 4);
  pen.fill();
  pen.fillStyle = "#fff";
  pen.fillText(text, left + 6, y + 9.5);
  pen.font = `11px ${FONT}`;
}

function paintName(pen, chart, row) {
  const { labelWidth } = chart, y = chart.y(row), { risk, agent, resource } = row;
  const middle = row.tracks > 1 ? (Math.max(y, AXIS) + Math.min(y + row.height, chart.height)) / 2 : y + row.height / 2;
  const isOut = (agent ?? resource)?.out, places = resource?.capacity > 1 && `× ${resource.capacity}`;
  const note = isOut ? "out" : places || risk && (risk.isStranded ? "no end" : risk.late ? `+${roughly(risk.late)}` : "at risk");
  const x = (agent || resource) && labelWidth > 130 ? 32 : 10;
  if (row === (chart.ghost ?? chart.selected)?.row || chart.marked.has(row.label)) fillBox(pen, "#e6effc", 0, y, labelWidth, row.height);
  if (x > 10) drawIcon(pen, agent?.kind ?? "resource", 10, middle - 8);
  pen.font = `600 11px ${FONT}`;
  const noteWidth = note ? pen.measureText(note).width + 6 : 0;
  pen.fillStyle = places && !isOut ? MUTED : risk && !risk.late && !risk.isStranded ? WARN : ALARM;
  if (note) pen.fillText(note, labelWidth - noteWidth - 2, middle + 1);
  pen.font = `${labelWidth > 130 ? 13 : 11}px ${FONT}`;
  pen.fillStyle = INK;
  pen.fillText(shortened(pen, row.label, labelWidth - x - noteWidth - 6, row.differsAt), x, middle + 1);
  pen.font = `11px ${FONT}`;
  fillBox(pen, LINE, 0, y + row.height - 1, labelWidth, 1);
}

function paintAxis(pen, chart, { ticks, firstPeriod }) {
  const { width, labelWidth, model } = chart, now = chart.x(model.now);
  fillBox(pen, "#fff", 0, 0, width, AXIS);
  fillBox(pen, "#c8cfd8", 0, AXIS - 1, width, 1);
  // A period that ends too soon for its name to fit gives way to the next.
  let room = labelWidth + 110, period = ticks.findLast((tick) => chart.x(tick.instant) <= room)?.period ?? firstPeriod;
  const begins = period === firstPeriod ? labelWidth : chart.x(ticks.find((tick) => tick.period === period).instant);
  pen.fillStyle = MUTED;
  pen.fillText(period, Math.max(begins, labelWidth + 4), 10);
  room = Math.max(room, begins + 110);
  for (const tick of ticks) {
    const x = chart.x(tick.instant);
    if (x >= labelWidth && Math.abs(x - now) > 46) pen.fillText(tick.label, x - pen.measureText(tick.label).width / 2, 27);
    if (tick.period !== period && x > room) {
      pen.fillText((period = tick.period), x, 10);
      room = x + 110;
    }
  }
  if (now >= labelWidth) tag(pen, model.time(model.now), FOCUS, now, 18, true);
}
