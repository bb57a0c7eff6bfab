// The class as a whole: where it stands, what to teach again, and the phases that it waits for.

import { ask, button, el } from "../participant/dom.js";
import { byId, call, gathered, handler, redraw, tell } from "./api.js";
import { classPath, group, refresh } from "./live.js";
import { confirmed } from "./manage.js";
import { actionLine, actionName, counted, headcount, moment, sentencesOf } from "./wording.js";

/** Say how many were reached, and why the first of the others was not. */
function report({ done, refused }, words) {
  const first = group.people.find(({ id }) => id === refused[0]?.id);
  const others = first ? ` Not ${headcount(refused.length)}. ${first.participant}: ` : "";
  const text = `${words} ${headcount(done)}.${others}${refused[0]?.message ?? ""}`;
  tell(text, refused.length ? "warn" : "good");
}

async function actForAll(people, action, words) {
  const participants = people.map(({ id }) => id);
  const outcome = await call("POST", `${classPath}/actions`, { ...action, participants });
  await refresh();
  report(outcome, words);
}

function answerList(label, none, chosen) {
  const options = group.about.options.map((name) =>
    el("option", { value: name, selected: name === chosen }, name),
  );
  const select = el("select", {}, el("option", { value: "" }, none), options);
  return [el("label", {}, label, select), select];
}

async function givePractice(pair = {}) {
  const [first, answer] = answerList("Practise", "Each person's own misses", pair.answer);
  const [second, other] = answerList("Beside", "Any other answer", pair.confused_with);
  answer.onchange = () => {
    second.hidden = !answer.value;
  };
  answer.onchange();
  const staying = group.people.filter(({ status }) => status !== "released");
  const working = staying.filter(({ finished }) => !finished);
  const all = el("input", { type: "checkbox", checked: working.length === 0 });
  const finished = `Include those who have finished (${staying.length - working.length})`;
  const form = el(
    "div",
    { class: "stack form" },
    first,
    second,
    staying.length > working.length && el("label", {}, all, finished),
    el("p", { class: "muted" }, "It never breaks into a test, and you can take it back."),
  );
  const choices = { no: "Cancel", yes: "Give practice" };
  if ((await ask("Give everyone practice", form, choices)) !== "yes") return;
  const action = answer.value
    ? { kind: "answer", answer: answer.value, confused_with: other.value || null }
    : { kind: "missed" };
  await actForAll(all.checked ? staying : working, action, `Gave ${actionName(action)} to`);
}

const note = (text, label, work) =>
  el("li", {}, el("span", {}, text), work && button(label, handler(work), ""));

function summaryNote({ condition, summary }) {
  const heading = group.summaries.length > 1 && el("strong", {}, condition);
  const lines = sentencesOf(summary).map((line) => el("span", {}, line));
  return el("li", {}, heading, lines);
}

function pairButton(pair) {
  const label = `Practise ${[pair.answer, pair.confused_with].filter(Boolean).join(" and ")}…`;
  return button(
    label,
    handler(() => givePractice(pair)),
    "",
  );
}

function waitingNote([phase, people], open) {
  const first = moment(Math.min(...people.map(({ opens }) => opens)));
  const waiting = counted(people.length, "person is", "people are");
  const openNow = async () => {
    const text = `${waiting} waiting for it, and can start at once. Whoever gets there later must still wait.`;
    if (await confirmed(`Open ${phase} now?`, text, "Open now"))
      await actForAll(people, { kind: "open" }, `Opened ${phase} for`);
  };
  const text = `${waiting} waiting for ${phase}. The first can start on ${first}.`;
  const label = `Open ${phase} for the ${people.length.toLocaleString("en")} waiting…`;
  return note(text, label, open && openNow);
}

function pendingNote([line, actions]) {
  const takeBack = async () => {
    const outcome = await call("POST", `${classPath}/take-back`, { actions });
    await refresh();
    report(outcome, "Took it back from");
  };
  const text = `${line}: not started yet by ${headcount(actions.length)}.`;
  return note(text, "Take it back from them", takeBack);
}

// On a phone it would push the list of people out of sight.
const wide = matchMedia("(min-width: 64rem)");
const panel = byId("whole-class"); // A team's board removes it later.
wide.onchange = () => {
  panel.open = wide.matches;
};
wide.onchange();

export function drawWholeClass() {
  const entries = (pairs) => [...gathered(pairs)];
  const open = group.about.state !== "closed";
  const waiting = entries(
    group.people
      .filter(({ status }) => status === "waiting")
      .map(({ id, waits_for, opens }) => [waits_for, { id, opens }]),
  );
  const pending = entries(
    group.people.flatMap(({ id, pending }) =>
      pending
        .filter(({ kind }) => kind !== "release")
        .map((action) => [
          actionLine({ ...action, trials: 0 }),
          { participant: id, id: action.id },
        ]),
    ),
  ).filter(([, actions]) => actions.length > 1);
  redraw(byId("class-summary"), group.summaries, () => group.summaries.map(summaryNote));
  redraw(byId("class-notes"), [open, waiting, pending], () => [
    waiting.map((entry) => waitingNote(entry, open)),
    open && pending.map(pendingNote),
  ]);
  redraw(byId("class-actions"), [open, group.teach_again], () => {
    const anything = button(
      "Give everyone practice…",
      handler(() => givePractice()),
      "quiet",
    );
    return open && [group.teach_again.map(pairButton), anything];
  });
}
