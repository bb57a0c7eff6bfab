// The instructor's view of a team exercise: each team's seats, and the debrief.

import { call, handler } from "../instructor/api.js";
import { more } from "../instructor/person.js";
import { ask, button, el } from "../participant/dom.js";
import { label } from "../participant/words.js";
import { badge, muted, part, styled, table } from "./parts.js";

const TURNS = { chief: "chief's turn", observer: "observers' turn", evaluator: "evaluators' turn" };

function teamCard(team, number, path) {
  const { day, days, stage, started, paused, seats, participants } = team;
  const direct = (move, rest) => call("POST", `${path}/teams/${team.id}`, { move, day, ...rest });
  const offer = (text, work, kind = "") => {
    const control = button(text, handler(work), kind);
    control.dataset.key = text;
    return control;
  };
  async function close() {
    const text = "People's work is taken as it stands, and what is missing counts as missed.";
    const choices = { no: "Cancel", yes: "Close the day" };
    if ((await ask(`Close day ${day}?`, el("p", {}, text), choices)) === "yes")
      await direct("close");
  }
  function chooser({ seat, participant }) {
    const sitter = participants.find((each) => each.participant === participant);
    const options = [{ id: "", participant: "A simulated member" }, ...participants].map((each) =>
      el("option", { value: each.id, selected: each === sitter }, each.participant),
    );
    const onchange = handler(({ target: { value } }) =>
      direct(value ? "sit" : "stand", { seat, participant: Number(value) || sitter.id }),
    );
    return el("select", { "aria-label": `Who has the seat ${seat}`, onchange }, options);
  }
  function progress({ role, done, quiet }) {
    if (done) return badge("done", "good");
    return quiet ? badge("quiet", "warn") : started && role === stage && badge("at work");
  }
  const state = !stage ? "finished" : paused ? "paused" : started ? TURNS[stage] : "not started";
  const controls = stage && [
    !started && offer("Start", () => direct("start"), "primary"),
    offer(paused ? "Resume" : "Pause", () => direct(paused ? "resume" : "pause")),
    started && offer("Close the day", close),
  ];
  const heading = el(
    "div",
    { class: "row" },
    el("h2", {}, `Team ${number}: day ${day} of ${days}`),
    Object.entries(team.condition).map((pair) => badge(pair.join(": "))),
    badge(state, paused ? "warn" : "good"),
  );
  const people = participants.map((each) =>
    offer(each.participant, () => more(each, path), "quiet"),
  );
  return [
    el("div", { class: "about" }, heading, el("div", { class: "row" }, controls)),
    table(
      ["Seat", "Member", "Today"],
      seats.map((seat) => [label(seat.seat), chooser(seat), progress(seat)]),
    ),
    el("div", { class: "row" }, muted("Reset a code, or delete a person:"), people),
  ];
}

/** Put the teams in place of `element`, and give the function that brings them up to date. */
export async function showTeams(element, path) {
  await styled();
  const [cards, list] = [new Map(), el("div", { class: "teams" })];
  const debrief = el("section", { class: "card" });
  const frame = el("iframe", { title: "The debrief", sandbox: "allow-same-origin" });
  const refresh = () => {
    frame.src = `/api/${path}/debrief`;
    debrief.append(frame);
  };
  const [open, heading] = [button("Show the latest", refresh, ""), el("h2", {}, "Debrief")];
  const note = muted("It covers the days that are closed, and shows their answers.");
  debrief.append(el("div", { class: "about" }, heading, note, open));
  const empty = el("p", { class: "card" }, "Nobody has joined yet.");
  element.replaceWith(el("div", { class: "team" }, empty, list, debrief));
  return async () => {
    const { teams } = await call("GET", `${path}/teams`);
    for (const [id, card] of cards) if (!teams.some((team) => team.id === id)) card.remove();
    for (const [place, team] of teams.entries()) {
      if (!cards.has(team.id))
        cards.set(team.id, list.appendChild(part("section", { class: "card stack" })));
      cards
        .get(team.id)
        .show({ ...team, place, version: null }, () => teamCard(team, place + 1, path));
    }
    empty.hidden = teams.length > 0;
    open.disabled = !teams.some((team) => team.day > 1 || !team.stage);
  };
}
