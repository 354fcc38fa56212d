// Runs a page's steady clock and its short pauses faster. Time limits and messages keep their lengths.
(() => {
  const SPEED = 6, LONGEST_PAUSE = 2000, real = performance.now.bind(performance);
  let speed = SPEED, since = real(), reading = since, held = null;
  performance.now = () => reading + speed * (real() - since);
  window.setClock = (faster, skipped = 0) => ([reading, since, speed] = [performance.now() + skipped, real(), faster]);
  window.holdPauses = () => (held = []);
  window.endPauses = () => {
    for (const work of held.splice(0)) work();
    held = null;
  };
  for (const name of ["setTimeout", "setInterval"]) {
    const set = window[name];
    window[name] = (work, pause = 0) => (pause > LONGEST_PAUSE ? set(work, pause) : set(() => (held && pause ? held.push(work) : work()), pause / SPEED));
  }
})();
