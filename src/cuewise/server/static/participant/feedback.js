import { announce, el, proceed } from "./dom.js";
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

function heldBack(feedback, { responses }) {
  const rows = [...feedback.earlier, feedback].map((one, i) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, i + 1),
      el("td", {}, responses[one.trial] ?? ""),
      el("td", { class: `told ${LOOKS[verdict(one)][0]}` }, sentence(one, "short_")),
    ),
  );
  const heads = ["held_trial", "held_response", "held_result"].map((key) =>
    el("th", { scope: "col" }, say(key)),
  );
  return el(
    "table",
    {},
    el("caption", {}, say("held", { count: rows.length })),
    el("thead", {}, el("tr", {}, heads)),
    el("tbody", {}, rows),
  );
}

/**
 * Add feedback to the trial on screen, and wait for the person to go on.
 * `responses` is {trial: text}: what they said on the trials whose feedback was held back.
 */
export async function showFeedback(feedback, { kind, responses }) {
  const [tone, mark] = LOOKS[verdict(feedback)];
  const text = sentence(feedback, kind === "probabilities" ? "likeliest_" : "");
  const panel = el(
    "div",
    { class: `feedback notice ${tone}` },
    el("span", { class: "mark", "aria-hidden": "true" }, mark),
    el("p", {}, text),
  );
  const form = document.querySelector(".response");
  form.classList.add(tone);
  if (feedback.earlier?.length) form.append(heldBack(feedback, { responses }));
  form.after(panel);
  announce(text);
  const next = proceed(panel, say("next"));
  panel.lastChild.focus({ preventScroll: true });
  if (feedback.earlier?.length) form.lastChild.scrollIntoView({ block: "center" });
  await next;
}
