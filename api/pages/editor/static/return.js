// An open link that has been turned off shows strangers nothing. Somebody who joined by it still has a token,
// and perhaps unsent answers, so the page is asked for again with that token.

import { load } from "./storage.js";

const notice = document.getElementById("bad-link");
const token = load(`worker:${notice.dataset.code}`)?.token;

async function editorPage() {
  const response = await fetch(location.href, { headers: { Authorization: `Bearer ${token}` } });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

if (token) {
  notice.hidden = true;
  editorPage().then(
    (page) => {
      if (!page) return (notice.hidden = false);
      // Parsed apart from the document, `noscript` holds ordinary elements and scripts do not run.
      page.querySelector("noscript").remove();
      document.documentElement.replaceWith(page.documentElement);
      return import("./main.js");
    },
    () => (document.getElementById("unreachable").hidden = false),
  );
}
