// From the link to the work: join or come back, practise once, and start a shift.

import * as api from "./api.js";
import { join, remember, returning, welcome } from "./joining.js";
import { ask, settings, show, write } from "./page.js";
import { practise } from "./practice.js";
import { Shift } from "./shift.js";

/** Every way to the work passes a button, since browsers play no sound before a gesture. */
async function arrive(known) {
  const worker = known ?? (await (settings.alone ? join({}) : welcome()));
  api.useToken(worker.token);
  const shift = new Shift(worker.id);
  const standing = await shift.standing();

  if (settings.alone) {
    await ask("start");
    return shift;
  }
  if (known) {
    write("who", standing.external_id);
    if ((await ask("start")) === "other") return arrive(null);
  }
  if (!worker.practised && !standing.answers) {
    await practise();
    remember({ practised: true });
    await ask("practised");
  }
  return shift;
}

try {
  const shift = await arrive(returning());
  await shift.run();
} catch (error) {
  if (error.status === 401) {
    remember({ token: null });
    show("signed-out");
  } else {
    show("broken");
    throw error;
  }
}
