// Who the worker is. The browser remembers it for each link.

import * as api from "./api.js";
import { byId, settings, show, write } from "./page.js";
import { PRACTICE_CLIP } from "./practice.js";
import { load, save } from "./storage.js";

const KEY = `worker:${settings.code}`;
const OPENED_KEY = `opened:${settings.code}`;
const NAME_TAKEN =
  "Somebody has already joined with that name. If it was you, use the same browser as before, " +
  "or ask the requester for a personal link.";
const SCREEN_FOR_FIELD = { places: "full", external_id: "in-use" };

/** The server has turned the worker away, and `screen` says so. */
export class Turned extends Error {
  constructor({ message, field, status }) {
    super(message);
    this.screen = (status === 409 && SCREEN_FOR_FIELD[field]) || "refused";
  }
}

const query = new URLSearchParams(location.search);

/** A platform's preview leaves its macro in the link, and that is nobody's id. */
function inLink(...names) {
  const value = names.map((name) => name && query.get(name)?.trim()).find(Boolean);
  return /^(\{\{.*\}\}|%.*%)$/.test(value) ? undefined : value;
}

const nameInLink = byId("name") ? inLink(settings.idParameter, "external_id", "worker") : undefined;
const submission = inLink(settings.submissionParameter);

export function remember(facts) {
  save(KEY, { ...load(KEY), ...facts });
  return load(KEY);
}

/** The worker who was here before, unless the link now names somebody else or another visit. */
export function returning() {
  const known = load(KEY);
  const same = (!nameInLink || nameInLink === known?.nameInLink) && (!submission || submission === known?.submission);
  return known?.token && same ? known : null;
}

export async function join(body) {
  const opened = (settings.opened && load(OPENED_KEY)) || settings.opened;
  const { worker_id: id, token } = await api.join({ ...body, submission_id: submission, opened });
  save(OPENED_KEY, null);
  const practised = load(KEY)?.id === id && load(KEY).practised;
  return remember({ id, token, nameInLink, submission, name: body.external_id, practised });
}

/** Somebody whom a platform has sent joins at once, so that their place is theirs before they spend time on it. */
export const fromPlatform = () => (settings.idParameter && nameInLink ? joinOrBeTurned(nameInLink) : null);

export const joinAgain = () => joinOrBeTurned(load(KEY).name);

async function joinOrBeTurned(name) {
  try {
    return await join(identity(name));
  } catch (error) {
    throw error instanceof api.Refusal ? new Turned(error) : error;
  }
}

/** Show the instructions, and resolve once the worker has agreed: to the worker, unless they have `joinedAs`. */
export function welcome(joinedAs) {
  // The server pays for reading only since its note of when the page was opened, so the first note is kept.
  if (!joinedAs && !load(OPENED_KEY)) save(OPENED_KEY, settings.opened);
  const sound = new Audio(PRACTICE_CLIP);
  byId("sound-check").onclick = () => {
    sound.currentTime = 0;
    sound.play().then(
      () => write("sound-result", "You should hear a voice. If not, check your volume."),
      () => write("sound-result", "This browser could not play it. Try another one."),
    );
  };
  const [form, name] = [byId("join"), byId("name")];
  if (name) Object.assign(name, { value: joinedAs ?? nameInLink ?? name.value, readOnly: Boolean(joinedAs) });
  byId("totals").hidden = true;
  show("welcome");

  return new Promise((resolve, reject) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      sound.pause();
      write("join-error", "");
      try {
        resolve(await (joinedAs ? api.consent() : join({ ...identity(name?.value.trim()), consent: true })));
      } catch (error) {
        if (error.field === "places") return reject(new Turned(error));
        write("join-error", error.status === 409 && error.field === "external_id" ? NAME_TAKEN : error.message);
        name?.focus();
      }
    };
  });
}

const identity = (name) => (name ? { external_id: name, join_secret: secret() } : {});

/** Stored before it is sent, so that a join whose reply is lost can be repeated. It outlasts a replaced link. */
function secret() {
  const key = `secret:${settings.project}`;
  save(key, load(KEY)?.secret ?? load(key) ?? crypto.getRandomValues(new Uint32Array(4)).join("-"));
  return load(key);
}
