// The page's wording, which comes from the task.

let words = {};

export function setWords(text) {
  words = text;
  document.documentElement.lang = text.language;
  document.documentElement.dir = text.direction;
}

/** The wording for `key`, with each {name} filled in; undefined if there is no such key. */
export const say = (key, values = {}) =>
  words[key]?.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);

/** A name from the task, for display. One with capitals of its own, such as pH, keeps them. */
export function label(name) {
  const spaced = name.replaceAll("_", " ");
  return name === name.toLowerCase() ? spaced.replace(/^./u, (c) => c.toUpperCase()) : spaced;
}

export const percent = (fraction) => say("percent", { number: Math.round(fraction * 100) });
