// The way through a run. The server says what comes next; this shows it and sends the response.

import { call } from "./api.js";
import { keysFor } from "./choice.js";
import { announce, el, proceed, prose, showCard } from "./dom.js";
import { showFeedback } from "./feedback.js";
import { answerQuestions, estimateChances } from "./forms.js";
import { showInstructionsButton, showProgress } from "./header.js";
import { preload } from "./media.js";
import { showSummary } from "./summary.js";
import { pause } from "./timing.js";
import { playTrial, showAnswered } from "./trial.js";
import { label, percent, say } from "./words.js";

const SCREENS = {
  choice: playTrial,
  probabilities: playTrial,
  chances: estimateChances,
  questions: answerQuestions,
};
/** The page is not told whether feedback will come, so it keeps this many trials in case. */
const RECALLED = 100;
const judged = (prompt) => SCREENS[prompt.kind] === playTrial;
const path = ({ memory }) => `runs/${memory.get("run")}`;
const seconds = (ms) => ({ seconds: Math.round(ms) / 1000 });

/** Play the run for as long as the page is open. `page` is {info, memory}. Throws a Refusal. */
export async function playRun(page) {
  const turn = page.memory.get("turn");
  if (turn) await resend(turn, page);
  let { prompt } = await call("GET", path(page));
  for (;;) {
    prompt ??= await finish(page);
    showProgress(prompt);
    showInstructionsButton(prompt);
    preload(prompt.media);
    if (judged(prompt)) await introduce(prompt, page);
    const body = { ...(await SCREENS[prompt.kind](prompt, page)), shown: prompt.shown };
    // Kept until its feedback has been read, so that a reload loses neither.
    page.memory.set({ turn: { prompt, body }, unsent: true });
    prompt = await send({ prompt, body }, page);
  }
}

async function resend(turn, page) {
  showProgress(turn.prompt);
  if (judged(turn.prompt)) await showAnswered(turn.prompt, turn.body.response, page);
  await send(turn, page);
}

/** Store a response, show its feedback, and return the next prompt. */
async function send({ prompt, body }, page) {
  const { memory } = page;
  const reply = await stored(prompt, body, page);
  memory.set({ unsent: false });
  preload(reply.prompt?.media);
  if (judged(prompt) && !reply.refused) {
    const latest = Object.entries(memory.get("said") ?? {}).slice(-RECALLED);
    const said = Object.fromEntries([...latest, [prompt.trial, toRecall(prompt, body.response)]]);
    memory.set({ said });
    // A missed trial always waits, so that a run does not drain away in front of an empty chair.
    const feedback = reply.feedback ?? (body.response === null && { missed: true });
    if (feedback) await showFeedback(feedback, prompt.kind, said);
    if (reply.feedback) memory.set({ said: {} });
  }
  memory.set({ turn: null, draft: reply.refused && memory.get("draft") });
  return reply.prompt;
}

async function stored(answered, body, page) {
  try {
    return await call("POST", `${path(page)}/responses`, body, "unsent");
  } catch (refusal) {
    if (!["conflict", "invalid", "too_large"].includes(refusal.key)) throw refusal;
    const { prompt, released } = await call("GET", path(page));
    // Being released in mid-trial is nobody's mistake.
    if (prompt && !(released && judged(answered))) {
      await proceed(showCard(say("not_taken"), el("p", {}, refusal.message)), say("continue"));
    }
    return { prompt, refused: true };
  }
}

/** What feedback that is held back will need of a trial. Cues that had one look are not kept. */
function toRecall({ cues, media, pictured, done, exposure_ms }, response) {
  return { text: inBrief(response), prompt: !exposure_ms && { cues, media, pictured, done } };
}

/** A response in a few words: the option, or the likeliest one with its probability. */
function inBrief(response) {
  if (typeof response === "string" || !response) return label(response ?? "");
  const [option, most] = Object.entries(response).sort((a, b) => b[1] - a[1])[0];
  const tied = Object.values(response).filter((share) => share === most).length > 1;
  return tied ? say("tie") : `${label(option)} ${percent(most)}`;
}

/** Before a new phase: a break, and what to expect. */
async function introduce(prompt, { memory }) {
  const last = memory.get("stage");
  const stage = { condition: prompt.condition, phase: prompt.phase, action: prompt.action };
  if (JSON.stringify(last) === JSON.stringify(stage)) return;
  const facts = [
    say("trials", { count: prompt.phase_trials - prompt.phase_trial + 1 }),
    prompt.exposure_ms && say("exposure", seconds(prompt.exposure_ms)),
    prompt.time_limit_ms && say("time_limit", seconds(prompt.time_limit_ms)),
  ].filter(Boolean);
  const keys = prompt.kind === "choice" && keysFor(prompt.options).length > 0;
  const card = showCard(
    prompt.action ? say("practice") : label(prompt.phase),
    last && el("p", { class: "notice" }, say(prompt.action ? "practice_added" : "break")),
    last?.condition !== stage.condition && prose(prompt.instructions),
    prose(prompt.phase_instructions),
    el(
      "ul",
      { class: "facts" },
      facts.map((fact) => el("li", {}, fact)),
      keys && el("li", { class: "keys" }, say("keys")),
    ),
  );
  await proceed(card, say("start"));
  memory.set({ stage, said: {} });
}

/** Show the summary, and return the next prompt if the instructor ever adds one. */
async function finish(page) {
  let state = await call("GET", path(page));
  if (state.prompt) return state.prompt;
  showProgress(null);
  showInstructionsButton();
  announce("");
  showSummary(await call("GET", `${path(page)}/summary`), state.released);
  page.memory.set({ stage: { ...page.memory.get("stage"), phase: null } });
  while (!state.prompt) {
    await pause(3000);
    if (!document.hidden) state = await call("GET", path(page), undefined, null);
  }
  return state.prompt;
}
