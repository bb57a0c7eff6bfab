import { adviceBadge } from "./advice.js";
import { el } from "./dom.js";
import { onKey } from "./input.js";
import { picture } from "./media.js";
import { label, say } from "./words.js";

/** The key for each name: the name itself where all are one character, else its place. */
export function keysFor(names) {
  const own = names.map((name) => name.toUpperCase());
  if (own.every((name) => /^[A-Z0-9]$/.test(name))) return own;
  // Pressing 1 must never choose an option called 0.
  const keys = own.some((name) => /^\d+$/.test(name)) ? "ABCDEFGHIJK" : "123456789";
  return [...keys].filter((key) => !own.includes(key)).slice(0, names.length);
}

/** Show each button's key on it, and let the key press it until `signal` aborts. */
export function giveKeys(buttons, signal) {
  const keys = keysFor(buttons.map((button) => button.value));
  for (const [i, key] of keys.entries()) {
    buttons[i].setAttribute("aria-keyshortcuts", key);
    buttons[i].append(el("kbd", { "aria-hidden": "true" }, key));
  }
  onKey((event) => {
    // A digit goes by the key's place, since some keyboards put the digits behind Shift.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    buttons[keys.indexOf(digit ?? event.key.toUpperCase())]?.click();
  }, signal);
}

/**
 * A button for each option, with its picture if `pictures` has one. Its key chooses it too, until
 * `signal` aborts. Each button submits the form around it. Returns {element, value}.
 */
export async function choiceControl(options, { pictures, advice, start, signal }) {
  let chosen = null;
  const images = await Promise.all(
    options.map((name) => Object.hasOwn(pictures, name) && picture(pictures[name], "")),
  );
  const buttons = options.map((name, i) => {
    const onclick = () => {
      chosen = name;
    };
    const first = name === start && el("span", { class: "badge first" }, say("first_choice"));
    return el(
      "button",
      { class: "option", value: name, onclick },
      images[i],
      el("span", {}, el("b", {}, label(name)), adviceBadge(advice, name), first),
    );
  });
  giveKeys(buttons, signal);
  const grid = el("div", { class: "options" }, buttons);
  fitWords(grid, options);
  const element = el(
    "fieldset",
    {},
    el("legend", {}, start ? say("choose_again", { option: label(start) }) : say("choose")),
    grid,
  );
  return { element, value: () => chosen };
}

/** Mark the person's choice among the options in `parent`; null marks none. */
export function markChosen(parent, response) {
  for (const option of parent.querySelectorAll(".option")) {
    option.classList.toggle("chosen", option.value === response);
  }
}

/** Make a grid's columns wide enough that no word of these names is broken. */
export function fitWords(grid, names) {
  const words = names.flatMap((name) => label(name).split(" "));
  grid.style.setProperty("--longest-word", Math.max(...words.map((word) => word.length)));
}
