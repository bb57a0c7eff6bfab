// A team member's page: the choice of seats, each day's desk, and the end.

import { announce, ask, button, el, prose, show } from "../participant/dom.js";
import { showInstructionsButton } from "../participant/header.js";
import { label, say } from "../participant/words.js";
import { chiefsDesk } from "./chief.js";
import { evaluatorsDesk } from "./evaluator.js";
import { Link } from "./link.js";
import { observersDesk } from "./observer.js";
import { badge, muted, part, styled } from "./parts.js";
import { theEnd, yesterday } from "./results.js";

/** Each takes {info, link, view}, and gives {element, update(view), missing()}. */
const DESKS = { chief: chiefsDesk, observer: observersDesk, evaluator: evaluatorsDesk };

/** Follow the team for as long as the page is open. `page` is {info, memory}. Throws a Refusal. */
export async function playTeam({ info, memory }) {
  await styled();
  const problem = el("p", { class: "notice bad", role: "alert" });
  const link = new Link(memory, (reason) => {
    problem.textContent = `${say("not_taken")}. ${reason}`;
  });
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => link.stir());
  problem.onclick = () => problem.replaceChildren();
  let screen;
  return link.follow((view) => {
    const key = JSON.stringify([view.stage === null, view.work && [view.seat, view.day]]);
    if (screen?.key !== key) {
      const make = view.stage === null ? theEnd : view.work ? workday : lobby;
      screen = { key, ...make({ info, link, view }) };
      show(el("div", { class: "team" }, problem, screen.element));
      document.querySelector("main h2").focus({ preventScroll: true });
      showInstructionsButton(view);
    }
    screen.update?.(view);
  });
}

function lobby({ link, view }) {
  const [seats, start] = [part("ul", { class: "lobby" }), part()];
  const element = el(
    "section",
    { class: "card sheet" },
    el("h2", { tabindex: -1 }, say("choose_seat")),
    prose(view.instructions),
    muted(say("seats_help")),
    seats,
    start,
  );
  function offer({ seat, participant }, mine) {
    const take = button(say("take"), () => link.send({ move: "sit", seat }), "quiet");
    take.ariaLabel = say("take_seat", { seat });
    const who = seat === mine ? badge(say("your_seat"), "good") : el("bdi", {}, participant);
    return el("li", {}, el("b", {}, label(seat)), participant ? who : take);
  }
  function update(now) {
    seats.show([now.seats, now.seat], () => now.seats.map((each) => offer(each, now.seat)));
    const go = () => button(say("start_team"), () => link.send({ move: "start" }));
    start.show([Boolean(now.seat)], () => now.seat && [muted(say("start_help")), go()]);
  }
  return { element, update };
}

function workday({ info, link, view }) {
  const { role } = view.seats.find((each) => each.seat === view.seat);
  const desk = DESKS[role]({ info, link, view });
  const [status, seats] = [part("div", { class: "row turn" }), part("div", { class: "stack" })];
  const fields = el("fieldset", {}, desk.element);
  const factors = Object.entries(view.condition).map((pair) => badge(label(pair.join(": "))));
  const element = [
    el(
      "section",
      { class: "card stack" },
      el(
        "div",
        { class: "row" },
        el("h2", { tabindex: -1 }, `${label(view.seat)} · ${say("day", view)}`),
        factors,
        button(say("leave_seat"), () => link.send({ move: "stand" }), "quiet"),
      ),
      view.fresh_start && el("p", { class: "notice warn" }, say("fresh_start")),
      seats,
    ),
    yesterday(info, view),
    fields,
    status,
  ];

  async function finish() {
    const missing = desk.missing().join(", ");
    const warning = el("p", {}, say("unfinished_help", { missing }));
    const choices = { back: say("back"), yes: say("finish_anyway") };
    if (!missing || (await ask(say("unfinished"), warning, choices)) === "yes")
      link.send({ move: "done", day: view.day });
  }

  function update(now) {
    const { done } = now.seats.find((each) => each.seat === now.seat);
    const mine = now.stage === role && !done && !now.paused;
    const others = `${done ? say("done_today") : ""} ${say(`turn_${now.stage}`)}`;
    const text = now.paused ? say("paused") : mine ? say("your_turn") : others;
    fields.disabled = done || now.paused;
    status.show([text], () => {
      announce(text);
      return [el("p", {}, text), mine && button(say(`finish_${role}`), finish)];
    });
    seats.show([now.seats, mine], () => roll(now, link));
    desk.update(now);
  }
  return { element, update };
}

/** Who sits where, and a way past anyone else who keeps the team waiting. */
function roll(view, link) {
  const chips = view.seats.map(({ seat, participant, done }) => {
    const who = [el("b", {}, label(seat)), el("bdi", {}, participant ?? say("simulated"))];
    return el(
      "li",
      { class: `${done ? "good" : ""} ${participant ? "" : "simulated"}` },
      who,
      done && `✓ ${say("seat_done")}`,
    );
  });
  const quiet = view.seats.filter((each) => each.quiet && each.seat !== view.seat);
  const offers = quiet.map(({ seat, participant: name }) => {
    const replace = button(
      say("replace", { name }),
      () => link.send({ move: "replace", seat }),
      "",
    );
    return el("p", { class: "notice warn row" }, say("quiet", { name }), replace);
  });
  return [el("ul", { class: "roll", "aria-label": say("seats") }, chips), offers];
}
