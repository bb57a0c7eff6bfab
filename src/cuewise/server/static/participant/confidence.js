// How sure the person is: one more key press or tap after their response.

import { fitWords, giveKeys } from "./choice.js";
import { announce, button, el } from "./dom.js";
import { absorbDoubleClick, onKey } from "./input.js";
import { label, say } from "./words.js";

/**
 * A row of buttons that is on screen from the start, so that nothing moves when its turn comes.
 *
 * Returns {element, ask}. ask() resolves to the label chosen; or, if `changeable`, to null when the
 * person goes back to change their response. Make it before the response's control: it then hears
 * each key first, so the key that gives the response cannot give the confidence too.
 */
export function confidenceControl(labels, changeable, signal) {
  let settle;
  const buttons = labels.map((name) =>
    el("button", { type: "button", value: name, onclick: () => settle(name) }, label(name)),
  );
  const levels = el("div", { class: "levels" }, buttons);
  fitWords(levels, labels);
  const change = changeable && button(say("change"), () => settle(null), "quiet");
  const element = el(
    "fieldset",
    { class: "confidence", disabled: true, tabindex: -1 },
    el("legend", {}, say("confidence")),
    levels,
    change,
  );
  giveKeys(buttons, signal);
  if (change) onKey((event) => event.key === "Backspace" && change.click(), signal);

  async function ask() {
    element.disabled = false;
    element.focus({ preventScroll: true });
    levels.scrollIntoView({ block: "nearest" });
    absorbDoubleClick();
    announce(say("confidence"));
    const chosen = await new Promise((resolve) => {
      settle = resolve;
    });
    element.disabled = true;
    for (const each of buttons) each.classList.toggle("chosen", each.value === chosen);
    return chosen;
  }
  return { element, ask };
}
