// The chart's symbols. Every state has a shape or a sign of its own, so nothing depends on colour alone.

import { ALARM, FOCUS, INK, fillBox, fillPolygon, marks, pattern } from "../../gantt/marks.js";

export const WARN = "#a05e00";
const OUT = pattern("#fdeceb", "#d9716f", "M0 0L6 6M6 0L0 6");
const ICONS = {
  human: new Path2D("M8 1.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM2 15a6 6 0 0 1 12 0z"),
  robot: new Path2D("M7 1h2v3h5v10H2V4h5zM4.5 7v2h2V7zm5 0v2h2V7zM5 11v1h6v-1zM0 7h1.3v4H0zm14.7 0H16v4h-1.3z"),
  resource: new Path2D("M8 1l6.5 3.5v7L8 15l-6.5-3.5v-7zM8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z"),
  equipment: new Path2D("M1 2h4v6h10v7H1zM3.5 10.5v2h2v-2zm4 0v2h5v-2zM7 2h7v3h-2.5v2h-2V5H7z"),
};

const hues = new Map();

// Each job that comes into view is far in hue from the last few. Reds are left to alarms.
export function hueOf(job) {
  if (!hues.has(job)) hues.set(job, 35 + ((0.65 + hues.size * 0.618034) % 1) * 275);
  return hues.get(job);
}

export function outline(pen, style, width, dashes, ...box) {
  Object.assign(pen, { strokeStyle: style, lineWidth: width });
  pen.setLineDash(dashes);
  pen.strokeRect(...box);
  pen.setLineDash([]);
}

export function drawIcon(pen, kind, x, y) {
  pen.save();
  pen.translate(x, y);
  pen.fillStyle = "#566170";
  pen.fill(ICONS[kind] ?? ICONS.human, "evenodd");
  pen.restore();
}

// Each takes the box that it should fill.
export const symbols = {
  ...marks,
  out: (pen, ...box) => fillBox(pen, OUT, ...box),
  done(pen, x, y, width, height) {
    fillBox(pen, "#e4e8ed", x, y + 3, Math.max(1, width - 1), height - 6);
  },
  running(pen, x, y, width, height, share = 0.6) {
    fillBox(pen, INK, x, y + height - 4, width * share, 4);
    outline(pen, INK, 1.5, [], x + 0.5, y + 0.5, width - 1, height - 1);
  },
  unsure(pen, x, y, width) {
    const end = x + width;
    fillPolygon(pen, WARN, [end - 6, y + 6], [end + 6, y + 6], [end, y - 5]);
    fillPolygon(pen, "#fff", [end - 3, y + 4.3], [end + 3, y + 4.3], [end, y - 1.3]);
  },
  overridden(pen, x, y) {
    fillBox(pen, INK, x - 0.75, y, 1.5, 10);
    pen.beginPath();
    pen.arc(x, y, 3.6, 0, 7);
    pen.fill();
  },
  changed: (pen, ...box) => outline(pen, FOCUS, 2, [4, 2], ...box),
  selected: (pen, x, y, width, height) => outline(pen, FOCUS, 3, [], x - 1.5, y - 1.5, width + 3, height + 3),
  due(pen, x, y, width, height) {
    fillBox(pen, ALARM, x - 0.75, y, 1.5, height);
    fillPolygon(pen, ALARM, [x, y], [x + 8, y + 4], [x, y + 8]);
  },
};

const overWork = (draw) => (pen, ...box) => {
  symbols.work(pen, ...box);
  draw(pen, ...box);
};

export const LEGEND = [
  ["Planned", symbols.work],
  ["Under way", overWork(symbols.running)],
  ["Held", symbols.hold],
  ["Late", overWork(symbols.late)],
  ["At risk", overWork(symbols.unsure)],
  ["Breaks a rule", overWork(symbols.violation)],
  ["Overridden", overWork(symbols.overridden)],
  ["Break or off", symbols.off],
  ["Out", symbols.out],
  ["Would change", overWork(symbols.changed)],
];
