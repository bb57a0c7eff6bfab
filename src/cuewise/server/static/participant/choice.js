import { el, onKey } from "./dom.js";
import { mediaElement } from "./media.js";
import { adviceBadge } from "./probabilities.js";
import { label, say } from "./words.js";

/** The key for each option: its own name where all are one character, else its place. */
export function keysFor(options) {
  const own = options.map((name) => name.toUpperCase());
  if (own.every((name) => /^[A-Z0-9]$/.test(name))) return own;
  // Pressing 1 must never choose an option called 0.
  if (options.some((name) => /^\d+$/.test(name))) return [];
  return options.slice(0, 9).map((_, i) => String(i + 1));
}

/**
 * A button for each option, with its picture if `pictures` has one. Its key chooses it too, until
 * `signal` aborts. Each button submits the form around it. Returns {element, value}.
 */
export async function choiceControl(options, { pictures, advice, start, signal }) {
  let chosen = null;
  const keys = keysFor(options);
  const images = await Promise.all(
    options.map((name) => Object.hasOwn(pictures, name) && mediaElement(pictures[name], "")),
  );
  const buttons = options.map((name, i) => {
    const key = keys[i];
    const onclick = () => {
      chosen = name;
    };
    return el(
      "button",
      { class: "option", value: name, "aria-keyshortcuts": key, onclick },
      images[i],
      el("span", {}, el("b", {}, label(name)), adviceBadge(advice, name)),
      key && el("kbd", { "aria-hidden": "true" }, key),
    );
  });
  onKey((event) => {
    // A digit goes by the key's place, since some keyboards put the digits behind Shift.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    buttons[keys.indexOf(digit ?? event.key.toUpperCase())]?.click();
  }, signal);
  const element = el(
    "fieldset",
    {},
    el("legend", {}, start ? say("choose_again", { option: label(start) }) : say("choose")),
    el("div", { class: "options" }, buttons),
  );
  return { element, value: () => chosen };
}
