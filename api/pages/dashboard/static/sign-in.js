// /sign-in#TOKEN signs in by itself. A fragment never reaches the server's log, and is taken out of the history.

import "./once.js";

function signInByFragment() {
  const token = location.hash.slice(1);
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  const form = document.getElementById("sign-in");
  try {
    form.elements.token.value = decodeURIComponent(token);
  } catch {
    form.elements.token.value = token;
  }
  // Unlike submit(), this raises the event by which the form is sent only once. Safari 15 lacks requestSubmit().
  form.querySelector("button").click();
}

addEventListener("hashchange", signInByFragment);
signInByFragment();
