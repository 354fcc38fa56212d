// Times on the site's clock, whatever the browser's own is. Instants are epoch seconds.

import { Clock, lengthInWords } from "../gantt/clock.js";

export class SiteClock extends Clock {
  constructor(zone) {
    super(zone);
    this.zone = zone;
    this.weekdays = new Intl.DateTimeFormat("en-GB", { timeZone: zone, weekday: "short", day: "numeric", month: "short" });
  }

  // With the day if that is not the day of `now`.
  time(instant, now = instant) {
    const day = this.weekdays.format(instant * 1000), time = this.minutes.format(instant * 1000);
    return day === this.weekdays.format(now * 1000) ? time : `${day} ${time}`;
  }

  span({ start, end }, now) {
    return `${this.time(start, now)}–${this.time(end, start)}`;
  }

  // A time of day such as "09:30": on the day of `instant`, or the next if that is long past.
  nearest(time, instant, now) {
    const on = (day) => this.fromInput(`${this.toInput(day).slice(0, 10)}T${time}`), same = on(instant);
    return same < now - 6 * 3600 ? on(instant + 86400) : same;
  }

  // To and from the value of a datetime-local input.
  toInput(instant) {
    return new Date((instant + this.offset(instant)) * 1000).toISOString().slice(0, 16);
  }

  fromInput(value) {
    const local = Date.parse(`${value}Z`) / 1000;
    return local - this.offset(local - this.offset(local));
  }
}

export const roughly = (seconds) => lengthInWords(seconds < 120 ? Math.round(seconds) : 60 * Math.round(seconds / 60));
export const toStamp = (instant) => new Date(instant * 1000).toISOString();
export const fromStamp = (stamp) => Date.parse(stamp) / 1000;
export const counted = (count, noun) => `${count.toLocaleString("en-GB")} ${noun}${count === 1 ? "" : "s"}`;
