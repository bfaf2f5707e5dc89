// Who the worker is. The browser remembers it for each link.

import * as api from "./api.js";
import { byId, settings, show, write } from "./page.js";
import { PRACTICE_CLIP } from "./practice.js";
import { load, save } from "./storage.js";

const KEY = `worker:${settings.code}`;
const NAME_TAKEN =
  "Somebody has already joined with that name. If it was you, use the same browser as before, " +
  "or ask the requester for a personal link.";

const query = new URLSearchParams(location.search);
const nameInLink = byId("name") ? (query.get("external_id") ?? query.get("worker"))?.trim() : undefined;

export function remember(facts) {
  save(KEY, { ...load(KEY), ...facts });
  return load(KEY);
}

/** The worker who was here before, unless the link now names somebody else. */
export function returning() {
  const known = load(KEY);
  return known?.token && (!nameInLink || nameInLink === known.nameInLink) ? known : null;
}

export async function join(body) {
  const { worker_id: id, token } = await api.join(body);
  return remember({ id, token, nameInLink, practised: false });
}

/** Show the instructions, and resolve to the worker once they have agreed and joined. */
export function welcome() {
  const sound = new Audio(PRACTICE_CLIP);
  byId("sound-check").onclick = () => {
    sound.currentTime = 0;
    sound.play().then(
      () => write("sound-result", "You should hear a voice. If not, check your volume."),
      () => write("sound-result", "This browser could not play it. Try another one."),
    );
  };
  const [form, name] = [byId("join"), byId("name")];
  if (nameInLink) name.value = nameInLink;
  byId("totals").hidden = true;
  show("welcome");

  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      sound.pause();
      write("join-error", "");
      const identity = name && { external_id: name.value.trim(), join_secret: secret() };
      try {
        resolve(await join({ ...identity, consent: true }));
      } catch (error) {
        write("join-error", error.status === 409 ? NAME_TAKEN : error.message);
        name?.focus();
      }
    };
  });
}

/** Stored before it is sent, so that a join whose reply is lost can be repeated. */
function secret() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return remember({ secret: load(KEY)?.secret ?? fresh }).secret;
}
