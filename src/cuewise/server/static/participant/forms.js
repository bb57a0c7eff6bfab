// The prompts that are not judged and not timed: a table of chances, a page of questions.

import { chancesControl } from "./chances.js";
import { el, prose, showCard } from "./dom.js";
import { questionsControl } from "./questions.js";
import { label, say } from "./words.js";

/** Show a control under a heading, and return the body of the response that is submitted. */
function fillIn(prompt, heading, text, control) {
  const whole = el(
    "fieldset",
    { class: "stack" },
    control.element,
    el("div", {}, el("button", { class: "primary" }, say("submit"))),
  );
  const form = el("form", { "data-trial": prompt.trial }, whole);
  showCard(heading, prose(text), form).classList.toggle("sheet", prompt.kind === "questions");
  return new Promise((resolve) =>
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      whole.disabled = true;
      resolve({ trial: prompt.trial, response: control.value() });
    }),
  );
}

export const answerQuestions = (prompt) =>
  fillIn(
    prompt,
    label(prompt.phase),
    prompt.phase_instructions,
    questionsControl(prompt.questions),
  );

export function estimateChances(prompt, { info, memory }) {
  const draft = memory.get("draft");
  const start = draft?.trial === prompt.trial ? draft.table : prompt.previous;
  const control = chancesControl(info.cues, prompt.options, { start });
  const keep = () => memory.set({ draft: { trial: prompt.trial, table: control.value() } });
  for (const type of ["input", "paste"]) control.element.addEventListener(type, keep);
  return fillIn(prompt, say("chances"), say("chances_help"), control);
}
