// Telling the requester that something is wrong.

import * as api from "./api.js";
import * as desk from "./desk.js";
import { byId, write } from "./page.js";

export function offerReports() {
  const [holder, box] = [byId("problem"), byId("problem-text")];
  holder.hidden = false;
  box.oninput = () => write("problem-result", "");
  box.form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await api.reportProblem({ text: box.value, segment_id: desk.segment()?.id });
      box.value = "";
      write("problem-result", "Sent. Thank you.");
    } catch (error) {
      write("problem-result", `Not sent: ${error.message}.`);
    }
  };
}
