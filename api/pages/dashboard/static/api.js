// Calls to the REST interface, by the sign-in cookie and its CSRF token.

import { Refusal } from "./refusals.js";

const RETRY_MS = 2000;

const csrfToken = document.querySelector("meta[name=csrf-token]").content;

/** Resolves to the reply's JSON, or rejects with an Error that can be shown. A FormData body is an upload. */
export function call(method, url, body, onProgress) {
  return new Promise((resolve, reject) => {
    // Unlike fetch, this reports how much of an upload has gone.
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken);
    if (onProgress) request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The server could not be reached."));
    request.onload = () => (request.status < 300 ? resolve(request.response) : reject(refusal(request)));
    if (body === undefined || body instanceof FormData) return request.send(body);
    request.setRequestHeader("Content-Type", "application/json");
    request.send(JSON.stringify(body));
  });
}

/** Waits out the rate limit, which a folder of many small files can reach. */
export async function sendFile(method, url, field, file, onProgress) {
  const form = new FormData();
  form.append(field, file, file.name);
  for (;;) {
    try {
      return await call(method, url, form, onProgress);
    } catch (error) {
      if (error.cause !== 429) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

function refusal({ status, response }) {
  if (status === 401 || response?.message?.includes("CSRF")) {
    return new Error("You have been signed out. Reload the page to go on.");
  }
  return new Refusal(response?.message ? response : { message: `The server refused this (${status}).` }, status);
}
