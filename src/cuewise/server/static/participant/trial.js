// One judged trial: cues in, a timed response out.

import { call, token } from "./api.js";
import { choiceControl } from "./choice.js";
import { el, show } from "./dom.js";
import { probabilityControl } from "./probabilities.js";
import { stimulus } from "./stimulus.js";
import { countIn } from "./timing.js";
import { say } from "./words.js";

/** Names this load of the page, so that the server can tell a repeated call from a second look. */
const look = token();
const tenths = (ms) => Math.max(0, Math.round(ms * 10) / 10);

async function responseControl(prompt, info, signal) {
  const settings = { advice: prompt.advice, start: prompt.previous };
  if (prompt.kind === "choice") {
    return choiceControl(prompt.options, { ...settings, pictures: info.option_media, signal });
  }
  const { element, value } = probabilityControl(prompt.options, settings);
  element.append(el("button", { class: "primary" }, say("submit")));
  return { element, value };
}

async function layOut(prompt, info, signal) {
  const [cues, control] = await Promise.all([
    stimulus(prompt),
    responseControl(prompt, info, signal),
  ]);
  control.element.disabled = true;
  const clock = prompt.time_limit_ms && el("div", { class: "clock" });
  const form = el(
    "form",
    { class: "response", onsubmit: (event) => event.preventDefault() },
    control.element,
    clock,
  );
  const heading = el(
    "h2",
    { class: "visually-hidden", tabindex: -1 },
    say("trial", { number: prompt.done + 1 }),
  );
  show(el("section", { class: "trial", "data-trial": prompt.trial }, heading, cues.element, form));
  heading.focus({ preventScroll: true });
  return { cues, control, form, clock };
}

/** Show the cues as the phase wants. Returns {opened, exposure}; nothing if the look is used up. */
async function present(prompt, cues, open, memory) {
  if (!prompt.exposure_ms) return cues.reveal(open);
  // A second estimate, after the aid's advice, is of cues that have had their look.
  const last = memory.get("opened");
  const again = last?.done === prompt.done && last.trial === prompt.trial - 1;
  const revising = prompt.advice && (prompt.previous || again);
  if (!prompt.seen && !revising) {
    await countIn(300);
    const { first } = await call("POST", `runs/${memory.get("run")}/seen`, {
      trial: prompt.trial,
      look,
    });
    if (first) return cues.expose(open);
  }
  cues.withhold(say("seen_once"));
  open();
  return revising ? { opened: performance.now() } : {};
}

/** Resolves with the time of the key press or click that submits `form`. */
function submitted(form, signal) {
  let pressed;
  // A click made by script, as for a digit, is stamped later than the key press behind it.
  const note = (event) => {
    if (event.isTrusted && (event.type === "keydown" || event.detail > 0))
      pressed = event.timeStamp;
  };
  for (const type of ["keydown", "click"]) addEventListener(type, note, { capture: true, signal });
  return new Promise((resolve) =>
    form.addEventListener("submit", (event) => resolve(pressed ?? event.timeStamp), { signal }),
  );
}

function timeUp(clock, left, limit, signal) {
  const shrinking = clock.animate(
    { scale: [`${Math.max(0, left / limit)} 1`, "0 1"] },
    { duration: Math.max(1, left), fill: "forwards" },
  );
  signal.addEventListener("abort", () => shrinking.pause());
  return new Promise((resolve) => setTimeout(resolve, left, null));
}

function markChosen(form, response) {
  for (const option of form.querySelectorAll(".option")) {
    option.classList.toggle("chosen", option.value === response);
  }
}

/** Play one trial, and return the body of its response. */
export async function playTrial(prompt, { info, memory }) {
  const ended = new AbortController();
  const { signal } = ended;
  const { cues, control, form, clock } = await layOut(prompt, info, signal);
  // A trial met before a reload goes on with what is left of its time, and has no response time.
  const earlier = memory.get("opened")?.trial === prompt.trial && memory.get("opened").at;
  let hidden = false;
  document.addEventListener(
    "visibilitychange",
    () => {
      hidden ||= document.hidden && "showing" in cues.element.dataset;
    },
    { signal },
  );

  const answered = submitted(form, signal);
  const open = () => {
    control.element.disabled = false;
  };
  const { opened, exposure } = await present(prompt, cues, open, memory);
  if (!earlier) memory.set({ opened: { trial: prompt.trial, done: prompt.done, at: Date.now() } });

  const limit = prompt.time_limit_ms;
  const left = limit - (earlier ? Date.now() - earlier : 0);
  const at = await Promise.race(
    limit ? [answered, timeUp(clock, left, limit, signal)] : [answered],
  );
  ended.abort();
  control.element.disabled = true;
  const response = at === null ? null : control.value();
  markChosen(form, response);
  const interrupted = Boolean(earlier) || opened === undefined;
  return {
    trial: prompt.trial,
    response,
    rt_ms: at === null || interrupted ? null : tenths(at - opened),
    exposure_ms: exposure && tenths(exposure),
    hidden: hidden || interrupted,
  };
}

/** Put an answered trial back on screen after a reload, for its feedback to refer to. */
export async function showAnswered(prompt, response, { info }) {
  const given = prompt.kind === "choice" ? prompt : { ...prompt, previous: response };
  const { cues, form } = await layOut(given, info, AbortSignal.abort());
  markChosen(form, response);
  if (prompt.exposure_ms) cues.withhold("");
  else cues.show();
}
