// Serves the files that the worker's page has stored, but only if the server does not. Calls are left alone.

const PATIENCE = 3000;
const cutOff = new Set(); // The pages that came from the store. Their other files need not wait for the server.

addEventListener("install", () => skipWaiting());
addEventListener("fetch", (event) => event.request.method === "GET" && event.respondWith(answer(event)));

async function answer({ request, clientId, resultingClientId }) {
  const stored = await caches.match(request, { ignoreVary: true });
  if (!stored) return fetch(request);
  if (!resultingClientId && cutOff.has(clientId)) return stored;
  const overdue = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const fresh = await Promise.race([fetch(request).catch(() => {}), overdue]);
  if (fresh && fresh.status < 500) return fresh;
  cutOff.add(resultingClientId || clientId);
  return stored;
}
