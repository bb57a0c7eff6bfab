// The live board: everyone in a class, from whoever needs the instructor most.

import { ask, el } from "../participant/dom.js";
import { byId, call, handler, openPreview, tell } from "./api.js";
import { badge, CATEGORIES, personRow, spaced, TONES } from "./person.js";

const PAUSE_MS = 700;
const MOST_ROWS = 200;
const DOWNLOADS = {
  report: "Report",
  log: "Log of trials",
  answers: "Answers to questions",
  participants: "Participants, with consent and recruiting ids",
  actions: "Instructors' actions",
};
const path = `classes/${location.pathname.split("/").pop()}`;
const body = byId("board").tBodies[0];
const rows = new Map();
let board;
let updateTeams;

function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function drawCounts(people, shown) {
  const count = (label, tone, test) => {
    const number = people.filter(test).length;
    return number > 0 ? [badge(`${number} ${label}`, tone)] : [];
  };
  const all = people.length === 1 ? "1 person" : `${people.length} people`;
  byId("counts").replaceChildren(
    people.length
      ? `${shown < people.length ? `${shown} of ` : ""}${all}`
      : "Nobody has joined yet",
    ...Object.entries(TONES).flatMap(([name, tone]) =>
      count(name, tone, (p) => p.verdict === name),
    ),
    ...count("quiet", "warn", (person) => person.quiet),
  );
}

function drawRows(people) {
  const wanted = people.map((person) => {
    if (!rows.has(person.id)) rows.set(person.id, personRow(person.participant, path));
    return rows.get(person.id)(person);
  });
  for (const row of [...body.rows]) if (!wanted.includes(row)) row.remove();
  // Rows hold their places while a button is being aimed at.
  const aiming = matchMedia("(hover: hover)").matches && body.querySelector(".actions:hover");
  const still = aiming || body.querySelector(":focus-visible");
  wanted.forEach((row, place) => {
    if (!row.isConnected || (!still && body.rows[place] !== row))
      body.insertBefore(row, still ? null : (body.rows[place] ?? null));
  });
}

function draw() {
  const { title, code, state, join_url, id_parameter, participants } = board;
  document.title = `${title}: ${code} · cuewise`;
  write("title", `${title}: ${code}`);
  write("join", id_parameter ? `${join_url}?${id_parameter}=…` : join_url);
  write("state", state);
  write("close", state === "closed" ? "Reopen class" : "Close class");
  byId("state").className = state === "open" ? "badge good" : "badge warn";
  byId("delete").hidden = state !== "closed";
  if (board.team) return;
  const sought = byId("find").value.trim().toLowerCase();
  const shown = participants.filter((person) => person.participant.toLowerCase().includes(sought));
  byId("find").hidden = participants.length < 20 && !sought;
  byId("board").hidden = participants.length === 0;
  byId("legend").hidden = !participants.some((person) => person.categories);
  drawCounts(participants, Math.min(shown.length, MOST_ROWS));
  drawRows(shown.slice(0, MOST_ROWS));
}

async function drawTeams() {
  updateTeams ??= await (await import("../team/board.js")).showTeams(byId("people"), path);
  await updateTeams();
}

async function watch() {
  for (let failed = false; ; await new Promise((wake) => setTimeout(wake, PAUSE_MS))) {
    if (document.hidden && board) continue;
    try {
      board = await call("GET", `${path}/board`);
      draw();
      if (board.team) await drawTeams();
      if (failed) tell("");
      failed = false;
    } catch (error) {
      failed = true;
      tell(`The board is not up to date. ${error.message}`, "warn");
    }
  }
}

const on = (id, work) => byId(id).addEventListener("click", handler(work));
on("preview", async () => openPreview(await call("POST", `${path}/preview`)));
on("show-code", () => {
  const picture = el("img", {
    src: `/api/${path}/qr`,
    alt: "The address as a QR code",
    class: "qr",
  });
  const how = el("div", {}, el("p", { class: "code" }, board.join_url), picture);
  return ask(`Join class ${board.code}`, how, { ok: "Done" });
});
on("download", () => {
  const begun = board.participants.some((person) => person.done);
  const links = Object.entries(DOWNLOADS)
    .filter(([name]) => begun || name !== "report")
    .map(([name, label]) => el("a", { href: `/api/${path}/${name}`, download: true }, label));
  return ask("Download", el("p", { class: "stack" }, links), { ok: "Done" });
});
on("close", async () => {
  const closed = board.state !== "closed";
  const text = el("p", {}, "Nobody can join or respond until you reopen it. All data is kept.");
  if (closed && (await ask("Close the class?", text, { no: "Cancel", yes: "Close" })) !== "yes")
    return;
  await call("PATCH", path, { closed });
});
on("delete", async () => {
  const text = el("p", {}, "Everyone's trials and answers are erased for good.");
  if ((await ask("Delete the class?", text, { no: "Cancel", yes: "Delete" })) !== "yes") return;
  await call("DELETE", path);
  location.assign("/instructor");
});
byId("find").oninput = draw;
byId("legend").append(
  ...CATEGORIES.map((name) => el("span", {}, el("span", { class: `key ${name}` }), spaced(name))),
);
watch();
