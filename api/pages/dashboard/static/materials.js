// Adding slides, notes and glossaries that were picked in, or dropped on, their own section.

import { sendFile } from "./api.js";
import { on, toast } from "./feedback.js";
import { refresh } from "./live.js";

async function add(files) {
  const { url } = document.getElementById("materials").dataset;
  const refused = document.getElementById("materials-refused");
  let added = 0;
  refused.replaceChildren();
  for (const file of files) {
    try {
      await sendFile("POST", url, "file", file, (share) => toast(`Sending ${file.name}: ${Math.round(100 * share)}%`));
      added++;
    } catch (error) {
      const cause = error.message.replace(`${file.name}: `, "");
      refused.appendChild(document.createElement("p")).textContent = `${file.name}: ${cause}`;
    }
  }
  toast(`Added ${added} of ${files.length}.`);
  refresh();
}

function take(input) {
  const files = [...input.files];
  input.value = "";
  if (files.length) add(files);
}

on("change", "#materials input", take);
// On a slow connection, files can be chosen before this script has arrived.
document.querySelectorAll("#materials input").forEach(take);

for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.target.closest?.("#materials[data-url]") || !event.dataTransfer.types.includes("Files")) return;
    // The rest of the page takes a drop as drafts and audio.
    event.stopPropagation();
    event.preventDefault();
    if (type === "drop") add([...event.dataTransfer.files]);
  });
}
