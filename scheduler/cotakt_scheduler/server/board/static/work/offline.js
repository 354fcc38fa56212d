// Stores the files of the worker's page on the device, where `service_worker.js` finds them if the network fails.

const SCRIPT = "service_worker.js";
let isKept = false;

export async function keepFiles() {
  if (isKept) return;
  isKept = true;
  const policy = window.trustedTypes?.createPolicy("service-worker", { createScriptURL: () => SCRIPT });
  if (!(await navigator.serviceWorker.register(policy?.createScriptURL("") ?? SCRIPT))) return;
  const isFile = ({ name }) => /\.(js|css|svg)$/.test(name) && !name.endsWith(SCRIPT);
  const files = performance.getEntriesByType("resource").filter(isFile).map(({ name }) => name);
  // All or none, so that the files are of one release.
  await (await caches.open("cotakt")).addAll([...new Set([location.pathname, new URL("static/icon.svg", location).href, ...files])]);
}
