// The server's time, carried on between its answers. The device's own clock may be wrong, or be set meanwhile.

export class ServerTime {
  constructor(signal) {
    // The steady clock may stop while a device sleeps, and then only its calendar clock shows how long that was.
    const turn = () => {
      this.set(this.now);
      this.wasHidden = document.hidden;
    };
    document.addEventListener("visibilitychange", turn, { signal });
    this.wasHidden = document.hidden;
  }

  // In epoch milliseconds. NaN until the server has answered.
  get now() {
    const steady = performance.now() - this.steady;
    return this.known + (this.wasHidden ? Math.max(steady, Date.now() - this.calendar) : steady);
  }

  // How far it is ahead of the device's calendar clock, which is all that outlasts a reload.
  get offset() {
    return this.now - Date.now();
  }

  set offset(milliseconds) {
    this.set(Date.now() + milliseconds);
  }

  // The server read `seconds` some time after `asked`, by the steady clock. A slow answer says little.
  learn(seconds, asked) {
    const earliest = 1000 * seconds, latest = earliest + performance.now() - asked;
    this.set(Math.min(Math.max(this.now || earliest, earliest), latest));
  }

  set(known) {
    Object.assign(this, { known, steady: performance.now(), calendar: Date.now() });
  }
}
