// From the link to the work: join or come back, practise once, and start a shift.

import * as api from "./api.js";
import { timed } from "./extra-time.js";
import { Turned, fromPlatform, join, joinAgain, remember, returning, welcome } from "./joining.js";
import { ask, settings, show, write } from "./page.js";
import { practise } from "./practice.js";
import { offerReports } from "./problem.js";
import { Shift } from "./shift.js";
import { showCompletion } from "./stint.js";

/** Every way to the work passes a button, since browsers play no sound before a gesture. */
async function arrive(known) {
  let worker = known ?? (await (settings.alone ? join({}) : fromPlatform()));
  const isNew = !worker;
  worker ??= await timed("instructions", welcome());
  api.useToken(worker.token);
  const shift = new Shift(worker.id);
  const standing = await shift.standing();
  if (settings.alone) {
    await ask("start");
    return shift;
  }

  offerReports();
  if (standing.stint?.state === "finished") return showCompletion(standing.stint);
  if (standing.stint?.state === "abandoned") return startAgain();
  if (standing.stint && !standing.consented_at) {
    await timed("instructions", welcome(standing.external_id));
  } else if (!isNew) {
    write("who", standing.external_id);
    if ((await ask("start")) === "other") return arrive(null);
  }
  await shift.report();
  if (!worker.practised && !standing.answers) {
    await timed("practice", practise());
    remember({ practised: true });
    await shift.report();
    await ask("practised");
  }
  return shift;
}

async function startAgain() {
  await ask("lapsed");
  const worker = await joinAgain();
  api.useToken(worker.token);
  // Somebody who has been stopped, or who gave up a Prolific submission, gets no new stint.
  return (await api.me()).stint?.state === "abandoned" ? show("no-restart") : arrive(worker);
}

try {
  let shift = await arrive(returning());
  while (shift && (await shift.run()) === "lapsed") shift = await startAgain();
} catch (error) {
  if (error instanceof Turned) {
    write("refusal", error.message);
    show(error.screen);
  } else if (error.status === 401) {
    remember({ token: null });
    show("signed-out");
  } else {
    show("broken");
    throw error;
  }
}
