// The REST interface. Every call is repeatable, so each is tried until the server answers it.

import { byId, settings } from "./page.js";

const TIMEOUT_MS = 30_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

export class Refusal extends Error {
  constructor(status, { message, errors }) {
    super(message);
    this.status = status;
    [this.field] = Object.keys(errors ?? {});
  }
}

let token;
let failing = 0;

export function useToken(value) {
  token = value;
}

export const join = (body) => request("POST", `${settings.api}/join/${settings.code}`, body);
export const me = () => request("GET", `${settings.api}/me`);
export const consent = () => request("POST", `${settings.api}/me/consent`, undefined, "blob");
export const reportTime = (seconds) => request("POST", `${settings.api}/me/time`, seconds);
export const reportProblem = (body) => request("POST", `${settings.api}/me/problems`, body, "blob");
export const leaveStint = () => request("DELETE", `${settings.api}/me/stint`);
export const lease = (returning) =>
  request("POST", `${settings.api}/batches?words=true&me=true${returning ? `&returning=${returning}` : ""}`);
export const batch = (id) => request("GET", `${settings.api}/batches/${id}?words=true&me=true`);
export const answer = (id, body, isWanted) =>
  request("PUT", `${settings.api}/segments/${id}/answer`, body, "json", isWanted);
export const giveBack = (id) => request("POST", `${settings.api}/batches/${id}/return`);
export const audio = (path) => request("GET", path, undefined, "blob");

/** Resolves early when the connection comes back. */
export function sleep(ms) {
  return new Promise((resolve) => {
    const wake = () => {
      removeEventListener("online", wake);
      resolve();
    };
    addEventListener("online", wake);
    setTimeout(wake, ms);
  });
}

/** Resolves to null if it stops being wanted before it gets through. */
async function request(method, path, body, kind = "json", isWanted = () => true) {
  let reply = await attempt(method, path, body, kind);
  if (!reply) {
    countFailing(+1);
    for (let ms = FIRST_RETRY_MS; !reply; ms = Math.min(2 * ms, LONGEST_RETRY_MS)) {
      await sleep(ms);
      if (!isWanted()) break;
      reply = await attempt(method, path, body, kind);
    }
    countFailing(-1);
  }
  if (reply instanceof Refusal) throw reply;
  return reply;
}

/** The content, a refusal, or null if it is worth trying again. */
async function attempt(method, path, body, kind) {
  // Safari 15 has no `AbortSignal.timeout`.
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(path, {
      method,
      headers: {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(body && { "Content-Type": "application/json" }),
      },
      body: JSON.stringify(body),
      signal: patience.signal,
    });
    if (response.ok) return await response[kind]();
    if (response.status >= 500 || response.status === 429) return null;
    // A refusal that is not JSON came from a proxy on the way, and is tried again.
    return new Refusal(response.status, await response.json());
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

function countFailing(step) {
  failing += step;
  byId("offline").hidden = failing === 0;
}
