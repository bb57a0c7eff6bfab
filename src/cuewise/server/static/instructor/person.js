// One person's row of the board, and what an instructor can do for them.

import { ask, button, el } from "../participant/dom.js";
import { call, handler, tell } from "./api.js";

export const TONES = { intervene: "bad", continue: "", stop: "good" };
export const CATEGORIES = [
  "effective_exploitation",
  "effective_exploration",
  "ineffective_exploitation",
  "ineffective_exploration",
];
const ADDED = { round: "a round", missed: "practice on misses" };

export const badge = (text, tone = "") => el("span", { class: `badge ${tone}` }, text);
export const spaced = (name) => name.replaceAll("_", " ");
const muted = (text) => text && el("div", { class: "muted" }, text);
const percent = (share) => `${Math.round(100 * share)}%`;
const added = (action) => ADDED[action] ?? action.replace("cue:", "practice on ");

function span(seconds) {
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800
    ? `${Math.floor(seconds / 3600)} h`
    : `${Math.floor(seconds / 86400)} days`;
}

function who({ participant, done, planned, finished, quiet, idle, condition }) {
  return [
    el(
      "div",
      { class: "row" },
      el("bdi", {}, participant),
      quiet && badge(`quiet ${span(idle)}`, "warn"),
    ),
    el("progress", { value: done, max: planned, "aria-label": `Progress of ${participant}` }),
    muted(`${done} of ${planned}${finished ? ", finished" : ""}`),
    muted(condition),
  ];
}

function verdict({ verdict, reason, ignored_cue, action, done }) {
  if (!verdict) return [muted(done ? "No verdict applies." : "No trial yet.")];
  const cue = ignored_cue && badge(`ignores ${ignored_cue}`, "warn");
  const given = action && el("span", { class: "muted" }, `given ${added(action)}`);
  return [el("div", { class: "row" }, badge(verdict, TONES[verdict]), cue, given), reason];
}

function bar(counts) {
  const label = CATEGORIES.map((name) => `${spaced(name)} ${counts[name]}`).join(", ");
  const parts = CATEGORIES.map((name) => {
    const part = el("span", { class: name });
    part.style.flexGrow = counts[name];
    return part;
  });
  return el("div", { class: "bar", role: "img", "aria-label": label, title: label }, parts);
}

function learning({ categories, accuracy, strategy, probability }) {
  return [
    categories && bar(categories),
    strategy &&
      el("div", {}, "Strategy ", el("strong", {}, strategy), ` (${percent(probability)} sure)`),
    accuracy != null && muted(`${percent(accuracy)} right lately`),
  ];
}

const sure = (heading, text, yes) => ask(heading, el("p", {}, text), { no: "Cancel", yes });

/** Offer to reset someone's personal code, or to delete them. */
export async function more({ id, participant }, classPath) {
  const path = `${classPath}/participants/${id}`;
  const help = el("p", {}, "A new personal code also signs them out on every device.");
  const choices = { no: "Cancel", code: "Reset code", erase: "Delete person" };
  const choice = await ask(participant, help, choices);
  if (choice === "code") {
    const { personal_code } = await call("POST", `${path}/code`);
    const code = el("p", { class: "code" }, personal_code);
    await ask(`New personal code for ${participant}`, code, { ok: "Done" });
  }
  const text = "All of their trials and answers are erased for good.";
  if (choice === "erase" && (await sure(`Delete ${participant}?`, text, "Delete")) === "yes") {
    await call("DELETE", path);
    tell(`${participant} is deleted.`);
  }
}

function actions({ id, participant, verdict, ignored_cue, finished, done }, classPath) {
  const path = `${classPath}/participants/${id}`;
  const add = (kind, cue) => async () => {
    await call("POST", `${path}/actions`, { kind, cue });
    tell(`${participant} is given ${added(cue ? `cue:${cue}` : kind)}.`);
  };
  const release = async () => {
    const text = "Their run ends now, with any phases still to come. Their trials are kept.";
    if ((await sure(`Release ${participant}?`, text, "Release now")) !== "yes") return;
    await call("POST", `${path}/actions`, { kind: "release" });
    tell(`${participant} is released.`);
  };
  const offer = (label, work, advised) =>
    button(label, handler(work), advised ? "primary" : "quiet");
  const help = verdict === "intervene";
  return [
    ignored_cue && offer(`Practise ${ignored_cue}`, add("cue", ignored_cue), help),
    done > 0 && offer("Practise misses", add("missed"), help && !ignored_cue),
    offer("Add a round", add("round"), verdict === "continue" && finished),
    !finished && offer("Release", release, verdict === "stop"),
    offer("More", () => more({ id, participant }, classPath)),
  ];
}

/** Make a row, and give the function that brings it up to date. */
export function personRow(name, classPath) {
  const cells = [el("th", { scope: "row" }), el("td"), el("td"), el("td", { class: "actions" })];
  const row = el("tr", { "data-participant": name }, cells);
  const drawn = [];
  // A cell is redrawn only when it changes, so that a button is not replaced in mid-press.
  const draw = (place, shown, make) => {
    if (drawn[place] === JSON.stringify(shown)) return;
    drawn[place] = JSON.stringify(shown);
    cells[place].replaceChildren(...make().filter(Boolean));
  };
  return (person) => {
    const { verdict: said, ignored_cue, finished, done, planned, quiet, idle } = person;
    draw(0, [done, planned, finished, quiet && span(idle)], () => who(person));
    draw(1, [done, said, person.reason], () => verdict(person));
    draw(2, [done, person.accuracy, person.probability], () => learning(person));
    draw(3, [said, ignored_cue, finished, done > 0], () => actions(person, classPath));
    return row;
  };
}
