import { announce, el, proceed } from "./dom.js";
import { stimulus } from "./stimulus.js";
import { label, say } from "./words.js";

const verdict = ({ missed, grade, correct }) =>
  missed ? "missed" : (grade ?? (correct ? "right" : "wrong"));
const LOOKS = {
  right: ["good", "✓"],
  best: ["good", "✓"],
  acceptable: ["warn", "≈"],
  missed: ["warn", "!"],
  wrong: ["bad", "✕"],
  poor: ["bad", "✕"],
};

function sentence(feedback, prefix = "") {
  const answer = feedback.answer && say("answer", { option: label(feedback.answer) });
  return [say(prefix + verdict(feedback)) ?? say(verdict(feedback)), answer]
    .filter(Boolean)
    .join(" ");
}

/** Put an earlier trial's cues back on screen: an answer teaches nothing without its case. */
async function lookBack(prompt, pressed) {
  for (const other of pressed.closest("table").querySelectorAll("button")) {
    other.setAttribute("aria-pressed", other === pressed);
  }
  const cues = await stimulus(prompt);
  if (!pressed.isConnected || pressed.getAttribute("aria-pressed") !== "true") return;
  document.querySelector(".stimulus").replaceWith(cues.element);
  cues.element.scrollIntoView({ block: "nearest" });
  cues.show();
}

function heldBack(all, said) {
  const last = all.at(-1);
  const rows = all.map((one, i) => {
    const { text, prompt } = said[one.trial] ?? {};
    const again = {
      type: "button",
      "aria-label": say("look_back", { number: i + 1 }),
      "aria-pressed": String(one === last),
      onclick: (event) => lookBack(prompt, event.target),
    };
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, prompt ? el("button", again, i + 1) : i + 1),
      el("td", {}, text),
      el("td", { class: `told ${LOOKS[verdict(one)][0]}` }, sentence(one, "short_")),
    );
  });
  const help = said[last.trial].prompt && el("div", { class: "muted" }, say("held_help"));
  const heads = ["held_trial", "held_response", "held_result"].map((key) =>
    el("th", { scope: "col" }, say(key)),
  );
  return el(
    "table",
    { class: "held" },
    el("caption", {}, say("held", { count: rows.length }), help),
    el("thead", {}, el("tr", {}, heads)),
    el("tbody", {}, rows),
  );
}

/**
 * Add feedback to the trial on screen, and wait for the person to go on.
 * `said` is {trial: {text, prompt}}, for the trials whose feedback was held back.
 */
export async function showFeedback(feedback, kind, said) {
  const all = [...(feedback.earlier ?? []), feedback];
  const several = all.length > 1;
  const [tone, mark] = several ? ["", ""] : LOOKS[verdict(feedback)];
  const text = several
    ? say("score", { correct: all.filter((one) => one.correct).length, trials: all.length })
    : sentence(feedback, kind === "probabilities" ? "likeliest_" : "");
  const panel = el(
    "div",
    { class: `feedback notice ${tone}` },
    mark && el("span", { class: "mark", "aria-hidden": "true" }, mark),
    el("p", {}, text),
  );
  const form = document.querySelector(".response");
  if (several) form.replaceChildren(heldBack(all, said));
  else form.classList.add(tone);
  for (const option of form.querySelectorAll(".option")) {
    option.classList.toggle("answer", option.value === feedback.answer);
  }
  form.after(panel);
  announce(text);
  const next = proceed(panel, say("next"));
  panel.lastChild.focus({ preventScroll: true });
  if (several) form.scrollIntoView({ block: "nearest" });
  await next;
}
