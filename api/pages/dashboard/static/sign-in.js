// /sign-in#TOKEN signs in by itself. A fragment never reaches the server's log, and is taken out of the history.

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
  form.submit();
}

addEventListener("hashchange", signInByFragment);
signInByFragment();
