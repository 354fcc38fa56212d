// Calls to the server. The token is kept by this origin alone, and is never in an address or a cookie.

const TOKEN = "cotakt.token";

export class CallError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export function signIn(token, remember) {
  (remember ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function signOut() {
  for (const storage of [localStorage, sessionStorage]) storage.removeItem(TOKEN);
}

export const token = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

// `name` is a method of the gRPC service, with `body` in proto3 JSON, or one of the board's own calls.
export async function call(name, body = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json", ...(token() && { Authorization: `Bearer ${token()}` }) };
  let response, answer;
  try {
    response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal });
    answer = await response.json();
  } catch (error) {
    throw error.name === "AbortError" ? error : new CallError("UNAVAILABLE", "The server cannot be reached.");
  }
  if (response.status === 401 && name !== "session") dispatchEvent(new Event("signedout"));
  if (!response.ok) throw new CallError(answer.code, answer.message);
  return answer;
}
