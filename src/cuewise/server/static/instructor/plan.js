// The short form that turns cases into a plan of tests and practice.

import { el } from "../participant/dom.js";
import { byId } from "./api.js";
import { counted, duration, muted } from "./wording.js";

const SWITCHES = ["pretest", "posttest", "adaptive", "stop_early", "confidence"];
const TEXTS = ["title", "instructions"];
const NUMBERS = ["practice_trials", "test_cases"];
const field = byId("create").elements;

/** What the instructor has chosen. The server decides the rest, to suit the cases. */
export let plan = {};

export function forgetPlan() {
  plan = {};
}

function step({ name, trials, cases, feedback, pick, stop_early, after_s }) {
  const length = counted(trials, "trial");
  const lines = [
    after_s && `Opens ${duration(after_s)} later`,
    trials ? (stop_early ? `Up to ${length}` : length) : "Questions",
    trials && cases && `From ${counted(cases, "case")}`,
    trials && (feedback === "none" ? "No answers are shown" : "With feedback"),
    pick === "weakest" && "Adapts to each person",
  ];
  return el("li", {}, el("strong", {}, name), lines.filter(Boolean).map(muted));
}

/** The phases in order, as elements. */
export function showSteps(steps) {
  const list = el("ol", { class: "steps" }, steps.map(step));
  return steps.length ? [el("div", {}, el("h3", {}, "What people will do"), list)] : [];
}

/** Fill in the form from the server's whole plan. A task file has none, and needs no form. */
export function showPlan({ plan: whole, cues, mistakes, own_sets }) {
  // The form waits until the cases are sound, unless it may itself be the cause of a mistake.
  const hidden = !whole || (mistakes.length > 0 && Object.keys(plan).length === 0);
  byId("plan").hidden = byId("plan").disabled = hidden;
  if (hidden) return;
  field.test_cases.parentElement.hidden = own_sets || !whole.test_cases;
  for (const name of SWITCHES) field[name].checked = plan[name] ?? whole[name];
  for (const name of [...TEXTS, ...NUMBERS])
    if (field[name] !== document.activeElement)
      field[name].value = plan[name] ?? (whole[name] || "");
  field.retention.checked = plan.retention_days != null;
  byId("days").hidden = !field.retention.checked;
  byId("shown").hidden = cues.length === 0;
  const boxes = () => [...byId("cues").querySelectorAll("input")];
  if (JSON.stringify(boxes().map(({ value }) => value)) !== JSON.stringify(cues))
    byId("cues").replaceChildren(
      ...cues.map((cue) => el("label", {}, el("input", { type: "checkbox", value: cue }), cue)),
    );
  for (const box of boxes()) box.checked = (plan.show ?? whole.show ?? []).includes(box.value);
}

/** Note a change to one of the form's fields. */
export function noteChange({ name, value, checked }) {
  if (SWITCHES.includes(name)) plan[name] = checked;
  else if (NUMBERS.includes(name)) plan[name] = value ? Number(value) : undefined;
  else if (TEXTS.includes(name)) plan[name] = value.trim();
  else if (name.startsWith("retention"))
    plan.retention_days = field.retention.checked ? Number(field.retention_days.value) : null;
  else plan.show = [...byId("cues").querySelectorAll(":checked")].map((box) => box.value);
}
