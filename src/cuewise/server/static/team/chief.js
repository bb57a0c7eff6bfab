// The chief's desk: the map, on which each press sends the sensors over a sector.

import { el } from "../participant/dom.js";
import { label, say } from "../participant/words.js";
import { badge, muted, part, timeLeft } from "./parts.js";

function marker(grouping) {
  const { number, growth, seen, days_left } = grouping;
  const dot = el("i");
  dot.style.setProperty("--growth", growth);
  const facts = [timeLeft(grouping), seen ? say("seen_on", { day: seen }) : say("never_seen")];
  const text = el("span", {}, el("b", {}, number), ` ${facts.join(", ")}`);
  return el("span", { class: days_left ? "marker" : "marker bad" }, dot, text);
}

export function chiefsDesk({ link }) {
  const element = part("section", { class: "card" });
  let work;

  function sector(name) {
    const looked = work.looked.includes(name);
    const look = () => link.send({ move: "look", sector: name });
    return el(
      "button",
      { type: "button", "aria-pressed": `${looked}`, "data-key": name, onclick: look },
      el("span", { class: "row" }, el("b", {}, label(name)), looked && badge(say("looked"))),
      work.groupings.filter((each) => each.sector === name).map(marker),
    );
  }

  function draw() {
    const sectors = work.sectors.map(sector);
    for (const each of sectors) each.disabled = !work.looks_left && each.ariaPressed === "false";
    const map = el("div", { class: "map" }, sectors);
    map.style.setProperty("--across", Math.ceil(Math.sqrt(sectors.length)));
    return [el("h3", {}, say("map")), muted(say("looks_left", { count: work.looks_left })), map];
  }

  return {
    element,
    update(view) {
      work = view.work;
      element.show(work, draw);
    },
    missing: () => (work.looked.length ? [] : [say("map")]),
  };
}
