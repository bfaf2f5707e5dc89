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

function showHeader(answers, seconds) {
  byId("totals").hidden = false;
  write("answered", String(answers));
  write("worked", clock(seconds));
  if (settings.alone) write("budget", clock(settings.budgetSeconds));
}

/** What the server has counted. */
export function showStanding(standing) {
  showHeader(standing.answers, standing.earnings.seconds);
  showEarnings(standing);
}

export function showEarnings({ earnings }) {
  const earned = Number(earnings.amount) ? `You have earned ${earnings.amount} ${earnings.currency}.` : "";
  for (const summary of document.querySelectorAll(".summary")) summary.textContent = earned;
}

/** Show and give the answers and time worked once a batch is `returned`, from those when it was fetched. */
export function carryOver(standing, batch, returned) {
  const answers = standing.answers - batch.answeredAtFirst + batch.answered;
  const seconds = standing.earnings.seconds - batch.offer.paid_seconds + returned.paid_seconds;
  showHeader(answers, seconds);
  return { answers, earnings: { seconds } };
}

/** `standing` is from when the batch was fetched. */
export function showBatch(standing, batch) {
  const { reserved_seconds: reserved, paid_seconds: paid } = batch.offer;
  const worked = standing.earnings.seconds - paid + Math.min(batch.seconds, reserved);
  showHeader(standing.answers - batch.answeredAtFirst + batch.answered, worked);
  byId("progress").value = settings.alone ? worked / settings.budgetSeconds : batch.progress;

  const left = reserved - batch.seconds;
  byId("overtime").hidden = settings.alone || left > WARN_SECONDS || batch.seconds < batch.offer.seconds;
  write("overtime", left > 0 ? NEARLY_OVER : OVER);
}
