// Calls to the server. The token is kept by this origin alone, and is never in an address or a cookie.

const TOKEN = "cotakt.token", KEPT = "cotakt.kept.";
const PAUSES = [300, 1500]; // Milliseconds between the tries at a call.
const PASSING = ["UNAVAILABLE", "RESOURCE_EXHAUSTED"];
const DOUBT = 120_000; // For so long, making an unanswered change again counts as a repeat of it.

export class CallError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
    this.isPassing = PASSING.includes(code); // The server has not said no, so another try may do.
  }
}

export function signIn(token, remember) {
  signOut();
  (remember ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function signOut() {
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage).filter((each) => each === TOKEN || each.startsWith(KEPT))) storage.removeItem(key);
  }
}

// What a page needs in order to open with no network. It lies beside the token, and goes with it.
const beside = () => (sessionStorage.getItem(TOKEN) === null ? localStorage : sessionStorage);
export const kept = (name) => JSON.parse(beside().getItem(KEPT + name));
export const keep = (name, value) => beside().setItem(KEPT + name, JSON.stringify(value));

export const token = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

// Unlike `randomUUID`, this also works without TLS.
export const newId = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

// One try at a call. Tries with the same `id` take effect once.
export async function attempt(name, body, { id, signal, timeout = 20_000 }) {
  const headers = { "Content-Type": "application/json", "Call-Id": id, ...(token() && { Authorization: `Bearer ${token()}` }) };
  const overdue = new AbortController(), timer = setTimeout(() => overdue.abort(), timeout);
  let response, answer;
  try {
    const until = AbortSignal.any([overdue.signal, signal].filter(Boolean));
    response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal: until });
    answer = await response.json();
  } catch {
    if (signal?.reason?.name === "AbortError") throw signal.reason;
    throw new CallError("UNAVAILABLE", "The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
  if (response.status === 401 && name !== "session") dispatchEvent(new Event("signedout"));
  if (!response.ok) throw new CallError(answer?.code ?? "UNAVAILABLE", answer?.message ?? "The server cannot be reached.");
  return answer;
}

// `name` is a method of the gRPC service, with `body` in proto3 JSON, or one of the board's own calls.
// It is tried three times, and a slow one goes on meanwhile. `options` are those of `attempt`.
export async function call(name, body = {}, signal = undefined, options = {}) {
  const each = { id: newId(), signal, ...options };
  for (const pause of PAUSES) {
    try {
      return await attempt(name, body, each);
    } catch (error) {
      if (!error.isPassing || signal?.aborted) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return attempt(name, body, each);
}

const inHand = new Map();
let doubtful = null;

// A call that changes something. It outlasts the page that made it. The same change, made while it is in
// hand or just after it went unanswered, is a repeat. Whatever comes of it, show what the server then has.
export function change(name, body = {}, options = {}) {
  const key = JSON.stringify([token(), name, body]);
  if (inHand.has(key)) return inHand.get(key);
  const id = doubtful?.key === key && performance.now() < doubtful.until ? doubtful.id : newId();
  const explain = (error) => {
    if (error.code !== "UNAVAILABLE") throw error;
    doubtful = { key, id, until: performance.now() + DOUBT };
    throw new CallError(error.code, `${error.message} It is not known whether that was saved. Trying again is safe.`);
  };
  doubtful = null;
  inHand.set(key, call(name, body, undefined, { id, ...options }).catch(explain).finally(() => inHand.delete(key)));
  return inHand.get(key);
}
