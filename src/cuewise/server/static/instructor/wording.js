// How the instructor's pages word numbers, times, verdicts and actions.

import { el } from "../participant/dom.js";

/** The tones are the report's: orange, grey and blue, which colour-blind readers tell apart. */
export const VERDICTS = {
  intervene: { one: "Needs help", several: "need help", tone: "bad" },
  continue: { one: "Should continue", several: "should continue", tone: "grey" },
  stop: { one: "Can stop", several: "can stop", tone: "" },
};

export const badge = (text, tone = "") => el("span", { class: `badge ${tone}` }, text);
export const muted = (text) => text && el("div", { class: "muted" }, text);
export const outOf = ({ accuracy, trials }) => `${Math.round(accuracy * trials)} of ${trials}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);
export const sentencesOf = (text) => text.split(/(?<=\.) (?=\p{Lu})/u);
export const verdictBadge = (verdict) => badge(VERDICTS[verdict].one, VERDICTS[verdict].tone);

/** A share as a whole percentage. A half goes to the even side, as in the report's sentences. */
export function percent(share) {
  const [exact, rounded] = [100 * share, Math.round(100 * share)];
  return `${rounded - exact === 0.5 ? rounded - (rounded % 2) : rounded}%`;
}

export function counted(count, one, several = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : several}`;
}

export const headcount = (count) => counted(count, "person", "people");

export function duration(seconds) {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / (24 * 3600))} days`;
}

/** A day and a time in the instructor's own zone, from seconds since 1970. */
export function moment(seconds) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return new Date(seconds * 1000).toLocaleString(undefined, style);
}

/** What an action adds, as in "Ann is given …". */
export function actionName({ kind, cue, answer, confused_with }) {
  if (kind === "round") return "another round";
  if (kind === "missed") return "practice on misses";
  if (kind === "cue") return `practice on ${cue}`;
  return confused_with ? `practice on ${answer} and ${confused_with}` : `practice on ${answer}`;
}

/** An action as a line in a list of what was done. */
export function actionLine(action) {
  if (action.kind === "release") return "Released";
  if (action.kind === "open") return `Opened ${action.phase} early`;
  const length = action.trials ? `, ${counted(action.trials, "trial")}` : "";
  return sentence(actionName(action)) + length;
}

/** A table with a row of headings. */
export function table(headings, rows) {
  const head = headings.map((heading) => el("th", { scope: "col" }, heading));
  const body = rows.map((cells) => el("tr", {}, ...cells.map((cell) => el("td", {}, cell))));
  return el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}

/** A case's picture, video or sound, whose file's `name` says which it is. */
export function media(src, name = src) {
  if (/\.(mp4|webm)$/i.test(name)) return el("video", { src, controls: true, preload: "metadata" });
  if (/\.(mp3|wav|ogg|m4a|flac)$/i.test(name))
    return el("audio", { src, controls: true, preload: "none" });
  return el("img", { src, alt: "The case's picture", decoding: "async" });
}
