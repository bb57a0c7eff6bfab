// Feedback, added to the trial on screen.

import { earlierCase, explanationView } from "./case.js";
import { announce, el, proceed } from "./dom.js";
import { absorbDoubleClick } from "./input.js";
import { inBrief, looks, responseText, resultText } from "./results.js";
import { say } from "./words.js";

/** The space above and below the panel, together. */
const PANEL_GAP_PIXELS = 20;

/** The table of trials whose feedback was held back. Each can be brought back to the screen. */
function heldBack(all) {
  const explained = el("div", {}, explanationView(all.at(-1)));
  // An answer teaches nothing without its case.
  function lookBack(feedback, pressed) {
    for (const other of table.querySelectorAll("button"))
      other.setAttribute("aria-pressed", other === pressed);
    const shown = earlierCase(feedback.case);
    const current = document.querySelector(".stimulus");
    // The case loads in a moment. Until then the table must not jump.
    shown.style.minHeight = `${current.offsetHeight}px`;
    current.replaceWith(shown);
    explained.replaceChildren(explanationView(feedback) ?? "");
    shown.scrollIntoView({ block: "nearest" });
  }

  const revisitable = all.some((each) => each.case || each.explanation || each.explanation_media);
  const rows = all.map((feedback, i) => {
    const again = {
      type: "button",
      "aria-label": say("look_back", { number: i + 1 }),
      "aria-pressed": String(feedback === all.at(-1)),
      onclick: (event) => lookBack(feedback, event.target),
    };
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, revisitable ? el("button", again, i + 1) : i + 1),
      el("td", {}, inBrief(feedback.response)),
      el("td", { class: `told ${looks(feedback).tone}` }, resultText(feedback, "short_")),
    );
  });
  const help = revisitable && el("div", { class: "muted" }, say("held_help"));
  const heads = ["held_trial", "held_response", "held_result"].map((key) =>
    el("th", { scope: "col" }, say(key)),
  );
  const table = el(
    "table",
    { class: "held" },
    el("caption", {}, say("held", { count: rows.length }), help),
    el("thead", {}, el("tr", {}, heads)),
    el("tbody", {}, rows),
  );
  return [table, explained];
}

/** Put the held-back trials in the form. Returns the {text} for the panel under it. */
function showSeveral(form, all) {
  form.replaceChildren(...heldBack(all));
  const correct = all.filter((each) => each.correct).length;
  return { text: say("score", { correct, trials: all.length }) };
}

/** Mark or explain the answer in the form. Returns the {text, tone, mark} for the panel. */
function showOne(form, feedback, kind) {
  const explanation = explanationView(feedback);
  form.classList.add(looks(feedback).tone);
  for (const option of form.querySelectorAll(".option"))
    option.classList.toggle("answer", option.value === feedback.answer);
  if (explanation) {
    // It takes the controls' place, so that it lies beside the case even on a small screen.
    if (!feedback.correct && !feedback.missed)
      explanation.prepend(el("p", { class: "muted" }, responseText(feedback)));
    form.replaceChildren(explanation);
    form.classList.add("explained");
  }
  const text = resultText(feedback, kind === "probabilities" ? "likeliest_" : "");
  return { text, ...looks(feedback) };
}

/** Scroll the options clear of the panel. If they cannot all fit, only the marked ones stay. */
function uncover(options, panel) {
  const room = panel.offsetHeight + PANEL_GAP_PIXELS;
  if (options.offsetHeight + room > innerHeight) options.classList.add("crowded");
  options.style.scrollMarginBottom = `${room}px`;
  options.scrollIntoView({ block: "nearest" });
}

/** Show feedback at once, and resolve when the person goes on. `kind` is the kind of response. */
export function showFeedback(feedback, kind) {
  const form = document.querySelector(".response");
  const panel = el("div", { class: "feedback notice" });
  form.after(panel);
  const { text, tone, mark } = feedback.earlier?.length
    ? showSeveral(form, [...feedback.earlier, feedback])
    : showOne(form, feedback, kind);
  if (mark) {
    panel.classList.add(tone);
    panel.append(el("span", { class: "mark", "aria-hidden": "true" }, mark));
  }
  panel.append(el("p", {}, text));
  announce(`${text} ${feedback.explanation ?? ""}`);
  const next = proceed(panel, say("next"));
  panel.lastChild.focus({ preventScroll: true });
  form.querySelector(".held, .explanation .passage")?.scrollIntoView({ block: "nearest" });
  const options = form.querySelector(".options");
  // After a reload, the case arrives later than its feedback and pushes the options down.
  if (options)
    new ResizeObserver(() => uncover(options, panel)).observe(document.querySelector(".stimulus"));
  absorbDoubleClick();
  return next;
}
