// Tells a planner, on whichever page, that a better plan waits for approval.

import { call } from "./api.js";
import { button, h, toast } from "./dom.js";
import { poll } from "./polling.js";

const announced = new Set();

// `id` is that of the one that waits, if any. A "change" event tells of another.
export class Proposals extends EventTarget {
  id = "";

  constructor(site) {
    super();
    Object.assign(this, { site, address: `#${new URLSearchParams({ page: "proposal", site })}` });
  }

  // Marks the `tab`. A page that `shows` the proposal needs no message about it.
  follow(tab, shows, signal) {
    const flag = h("b.flag", { hidden: true, role: "img", "aria-label": "One is waiting" }, "1");
    tab.append(flag);
    const ask = async (until) => {
      const { proposal: id } = await call("status", { site: this.site }, until), isNews = id !== this.id;
      this.id = id;
      flag.hidden = !id;
      if (isNews) this.dispatchEvent(new Event("change"));
      if (shows) announced.add(id);
      // It waits its turn, so that it takes no Undo from under a finger.
      if (!id || announced.has(id) || document.querySelector(".toast")) return;
      announced.add(id);
      toast("A better plan waits for approval.", button("Review it", () => (location.hash = this.address)));
    };
    poll(ask, 2000, () => {}, signal);
  }
}
