import { el, onKey } from "./dom.js";
import { mediaElement } from "./media.js";
import { adviceBadge } from "./probabilities.js";
import { label, say } from "./words.js";

/**
 * A button for each option, with its picture if `pictures` has one. The digits choose too, until
 * `signal` aborts. Each button submits the form around it. Returns {element, value}.
 */
export async function choiceControl(options, { pictures, advice, start, signal }) {
  let chosen = null;
  const images = await Promise.all(
    options.map((name) => pictures[name] && mediaElement(pictures[name], "")),
  );
  const buttons = options.map((name, i) => {
    const key = i < 9 && String(i + 1);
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
    // By the key's place, since some keyboards put the digits behind Shift.
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    buttons[digit - 1]?.click();
  }, signal);
  const element = el(
    "fieldset",
    {},
    el("legend", {}, start ? say("choose_again", { option: start }) : say("choose")),
    el("div", { class: "options" }, buttons),
  );
  return { element, value: () => chosen };
}
