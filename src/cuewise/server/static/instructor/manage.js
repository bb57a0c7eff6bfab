// The class's own dialogs: how to join, downloads and settings.

import { ask, button, el } from "../participant/dom.js";
import { call, handler, openPreview, tell } from "./api.js";
import { classPath, group, refresh } from "./live.js";
import { headcount, muted } from "./wording.js";

const DOWNLOADS = [
  ["report.zip", "Report with its tables", "The page, its figures and every table, verdicts too"],
  ["report", "Report alone", "One page to read, print or send"],
  ["grades", "Grades", "One row a person, for a spreadsheet or a gradebook"],
  ["log", "Log of trials", "Every response"],
  ["answers", "Answers to questions", "What people wrote on pages of questions"],
  ["participants", "Participants", "With their consent and recruiting ids"],
  ["actions", "What instructors did", "Added practice, releases and phases opened early"],
  ["task.zip", "Task", "Its plan, cases and pictures, to edit or to use again"],
];

/** Ask before doing something, and tell whether the answer was yes. */
export async function confirmed(heading, text, yes) {
  return (await ask(heading, el("p", {}, text), { no: "Cancel", yes })) === "yes";
}

/** The address in parts, so that a narrow screen breaks it after a slash and not within the code. */
export function joinAddress() {
  const { join_url, id_parameter } = group.about;
  const query = id_parameter && `?${id_parameter}=THEIR_ID`;
  const parts = [...join_url.match(/[^/]+\/*/g), query];
  return parts.filter(Boolean).map((part) => el("span", {}, part));
}

function howToJoin() {
  const { local_only, id_parameter } = group.about;
  const address = el("p", { class: "address large" }, joinAddress());
  const warning = el(
    "p",
    { class: "notice warn" },
    "Only this computer can open this address. To let others in, start the server again with ",
    el("code", {}, "cuewise serve --host 0.0.0.0"),
  );
  const placeholder =
    "Give this to the recruiting site, with its placeholder in place of THEIR_ID.";
  const picture = { src: `/api/${classPath}/qr`, alt: "The address as a QR code", class: "qr" };
  return [
    address,
    id_parameter && el("p", {}, placeholder),
    local_only ? warning : !id_parameter && el("img", picture),
  ];
}

/** Fill the window, so that a projector shows nobody's name or result behind the code. */
export function showHowToJoin() {
  const how = el("div", { class: "joining" }, howToJoin());
  return ask(`Join class ${group.about.code}`, how, { ok: "Done" });
}

export function offerDownloads() {
  const begun = group.people.some((person) => person.done);
  const offered = DOWNLOADS.filter(([name]) =>
    name === "grades" ? !group.about.team : begun || !name.startsWith("report"),
  );
  const links = offered.map(([name, label, what]) =>
    el(
      "li",
      {},
      el("a", { href: `/api/${classPath}/${name}`, download: true }, label),
      muted(what),
    ),
  );
  return ask("Download", el("ul", { class: "choices" }, links), { ok: "Done" });
}

function capForm() {
  const limits = { type: "number", min: 1, max: 100000, placeholder: "No cap" };
  const cap = el("input", { ...limits, value: group.about.cap });
  const onsubmit = handler(async ({ target }) => {
    target.closest("dialog").close();
    await call("PATCH", classPath, { cap: cap.value ? Number(cap.value) : null });
    await refresh();
    tell(cap.value ? `The cap is now ${cap.value}.` : "The class has no cap now.");
  });
  const label = el("label", {}, "Most people", cap);
  return el("form", { class: "row cap", onsubmit }, label, el("button", {}, "Change the cap"));
}

async function setClosed(closed) {
  const text =
    "Nobody can join or respond until you reopen it. All data is kept. " +
    "Those who have finished can then see the answers that they missed in the tests.";
  if (closed && !(await confirmed(`Close class ${group.about.code}?`, text, "Close"))) return;
  await call("PATCH", classPath, { closed });
  await refresh();
}

async function deleteClass() {
  const { code, title } = group.about;
  const whose = headcount(group.people.length);
  const text = `${title}, with the trials and answers of ${whose}, is erased for good.`;
  if (!(await confirmed(`Delete class ${code}?`, text, "Delete"))) return;
  group.deletedHere = true;
  await call("DELETE", classPath);
  location.assign("/instructor");
}

async function teachAgain() {
  const { code } = await call("POST", `${classPath}/again`);
  location.assign(`/instructor/classes/${code}`);
}

/** One line of a dialog of choices: a button that closes the dialog, and what it does. */
export function choice(label, what, work, kind = "") {
  const choose = handler(({ target }) => {
    target.closest("dialog").close();
    return work();
  });
  return el("li", {}, button(label, choose, kind), muted(what));
}

export function changeSettings() {
  const preview = () => openPreview(() => call("POST", `${classPath}/preview`));
  const closed = group.about.state === "closed";
  const choices = [
    choice("Preview", "Try the task yourself. Nothing is added to the class.", preview),
    choice("Teach it again", "Start a new, empty class with this task.", teachAgain),
    closed
      ? choice("Reopen class", "People can join and respond again.", () => setClosed(false))
      : choice("Close class", "Stop all work, and show trainees the tests’ answers.", () =>
          setClosed(true),
        ),
    closed && choice("Delete class", "Erase it with all of its data.", deleteClass, "danger"),
  ];
  const content = el("div", {}, el("ul", { class: "choices" }, choices), capForm());
  return ask(`Settings of class ${group.about.code}`, content, { ok: "Done" });
}
