// Progress, time worked and earnings.

import { byId, settings, write } from "./page.js";

const WARN_SECONDS = 20;
const NEARLY_OVER = "This batch's paid time is nearly used up. Please finish this segment now.";
const OVER =
  "This batch's paid time is used up, and more time on it is not paid. " +
  "Accept, or choose “Cannot make this out”, to go on.";

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** `more` are the seconds worked that `standing` does not hold. */
function showHeader({ earnings, stint, hourly_rate: rate }, answers, more, batchProgress = 0) {
  const whole = settings.alone ? settings.budgetSeconds : stint?.seconds;
  const worked = (stint ? stint.worked_seconds : earnings.seconds) + more;
  byId("totals").hidden = false;
  write("answered", String(answers));
  write("worked", clock(worked));
  write("budget", whole === undefined ? "worked" : `of ${clock(whole)}`);
  byId("progress").value = Number(whole) ? worked / whole : batchProgress;
  if (settings.alone) return;
  // Only a running figure for the eye. The server's has as many places as the currency.
  const places = earnings.amount.split(".")[1]?.length ?? 0;
  byId("earnings").hidden = !Number(rate);
  write("earned", (Number(earnings.amount) + (rate * more) / 3600).toFixed(places));
}

/** What the server has counted. */
export function showStanding(standing) {
  showHeader(standing, standing.answers, 0);
  showEarnings(standing);
}

export function showEarnings({ earnings }) {
  const earned = Number(earnings.amount) ? `You have earned ${earnings.amount} ${earnings.currency}.` : "";
  for (const summary of document.querySelectorAll(".summary")) summary.textContent = earned;
}

/** The worker's standing when the batch was fetched, and what they have done since. */
export function showBatch(batch) {
  const { me: standing, reserved_seconds: reserved, paid_seconds: paid } = batch.offer;
  const more = Math.min(batch.seconds, reserved) - paid;
  showHeader(standing, standing.answers - batch.answeredAtFirst + batch.answered, more, batch.progress);

  const left = reserved - batch.seconds;
  byId("overtime").hidden = settings.alone || left > WARN_SECONDS || batch.seconds < batch.offer.seconds;
  write("overtime", left > 0 ? NEARLY_OVER : OVER);
}
