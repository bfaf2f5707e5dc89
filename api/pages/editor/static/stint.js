// The end of a stint: why it ended, and the code or link that takes the worker back to their platform.

import { byId, show, write } from "./page.js";

const NO_MORE = "There is no more work for you in this project.";
const WHY = {
  stint_over: "You have worked the whole time.",
  finished: "There is nothing left to check.",
  target_reached: "There is nothing left to check.",
  incomplete: NO_MORE,
  budget_spent: "The project has used all the time that it can pay for.",
  closed: "The requester has ended the project.",
  kept_waiting: "No work came up, and you have waited long enough.",
};

export function showCompletion({ reason, code, redirect_url: address, base_reward: reward }) {
  const inFull = reason === "stint_over" ? "" : ` You still get ${Number(reward) ? "the full reward" : "full credit"}.`;
  write("why-complete", (WHY[reason] ?? NO_MORE) + inFull);
  const [box, back] = [byId("completion-code"), byId("back")];
  box.value = code;
  box.onfocus = () => box.select();
  byId("copy-code").onclick = () => {
    box.focus();
    // The newer clipboard interface is missing where the site is not served over HTTPS.
    write("copy-result", document.execCommand("copy") ? "Copied." : "Please copy it by hand.");
  };
  back.parentElement.hidden = !address;
  byId("by-hand").hidden = Boolean(address);
  show("complete");
  (address ? Object.assign(back, { href: address }) : byId("copy-code")).focus();
}
