/** The seconds in a field that holds 90, 1:30 or 0:01:30.5. Throws an Error that can be shown. */
export function secondsIn(field) {
  const text = field.value.trim();
  if (!/^\d+(:[0-5]?\d){0,2}(\.\d+)?$/.test(text)) throw new Error(`“${text}” is not a time such as 1:30 or 1:02:03.5.`);
  if (/^\d+\.[0-5]\d$/.test(text)) {
    throw new Error(`“${text}” could be minutes or seconds. Write ${text.replace(".", ":")} for minutes and seconds, or ${text}0 for seconds.`);
  }
  return text.split(":").reduce((seconds, part) => 60 * seconds + Number(part), 0);
}
