// The server's refusals in the page's words. It names a field as the REST interface does, and a page by its label.

/** Names for fields that have no control of their own, or that a message mentions on another page. */
const NAMES = {
  budget_amount: "Budget",
  budget_seconds: "Budget in seconds",
  external_id: "Worker’s name",
  folder_id: "Prolific project",
  join_secret: "Worker’s secret",
  left_out: "Places left out",
  most_cost: "Cost",
};
const CAUSES = {
  "Field may not be null.": "Fill this in.",
  "Missing data for required field.": "Fill this in.",
  "Not a valid integer.": "Must be a whole number.",
};
// A file's name, or what the user typed and the server quotes, stays as it is.
const MENTION = /(^|[ (])([a-z]+(?:_[a-z]+)+)(?![\w'"”/-]|\.\w)/g;

export class Refusal extends Error {
  constructor(reply, status) {
    super(inWords(reply, [document]), { cause: status });
    this.reply = reply;
  }

  /** Two forms on one page may label the same field differently. */
  messageFor(form) {
    return inWords(this.reply, [form, document]);
  }
}

function inWords({ message, errors = {} }, scopes) {
  const controlOf = (field) => scopes.map((scope) => scope.querySelector(`form [name="${CSS.escape(field)}"]`)).find(Boolean);
  const nameOf = (field) => labelOf(controlOf(field)) || (Object.hasOwn(NAMES, field) ? NAMES[field] : "");
  const named = (field) => nameOf(field) || field[0].toUpperCase() + field.slice(1).replaceAll("_", " ");
  const reworded = (text, own) =>
    text.replace(MENTION, (whole, before, word) => {
      const name = word === own ? named(word) : nameOf(word);
      return name ? (before ? `${before}“${name}”` : name) : whole;
    });

  const causes = Object.entries(errors).map(([path, cause]) => {
    const [field] = path.split(".");
    // A service writes a whole sentence. A schema gives only the cause, for each field that it refused.
    if (cause === message) return reworded(cause, field);
    return `${named(field)}: ${CAUSES[cause] ?? reworded(inUnitsOf(controlOf(field), cause), field)}`;
  });
  return causes.length ? [...new Set(causes)].join(" ") : reworded(message);
}

/** Without the unit after its comma, as in "Hourly rate, USD". */
function labelOf(control) {
  const own = [...(control?.labels?.[0]?.childNodes ?? [])].filter((node) => node.nodeType === Node.TEXT_NODE);
  const label = control?.getAttribute("aria-label") ?? own.map((node) => node.data).join("");
  // Such a box is one of several for its field, and its label names only its own value.
  return control?.matches("[type=checkbox][value]") ? "" : label.split(",")[0].trim();
}

/** A field in minutes or percent is sent as seconds or a fraction, and its limits come back so. */
function inUnitsOf(control, cause) {
  const factor = control?.matches("[data-minutes]") ? 1 / 60 : control?.matches("[data-percent]") ? 100 : 1;
  const shown = (number) => (number * factor).toLocaleString("en", { maximumFractionDigits: 6 });
  return cause.replace(/(than |equal to )(\d+(?:\.\d+)?(?:e[+-]?\d+)?)/g, (_, before, number) => before + shown(number));
}
