// An observer's desk: a grouping's records beside the reference tables, and a report on each cue.

import { button, el } from "../participant/dom.js";
import { Shares, stepThrough } from "../participant/shares.js";
import { label, percent, say } from "../participant/words.js";
import { badge, ending, muted, part, picker, table, timeLeft } from "./parts.js";

export function observersDesk({ info, link, view }) {
  const [pickers, about] = [part("div", { class: "pickers" }), part("div", { class: "row" })];
  const sheet = stepThrough(part("div", { class: "sheets" }));
  // Only this page changes the reports while its person has the seat, so its copy is the latest.
  const { reports, sensors, reference } = view.work;
  const cues = Object.keys(info.cues).filter((cue) => Object.hasOwn(sensors, cue));
  const finished = (number) => cues.every((cue) => reports[number][cue]);
  let { work } = view;
  let chosen = ending(work)[0].number;

  function cueSheet(cue, grouping, record) {
    const levels = info.cues[cue];
    const mark = badge(say("reported"), "good");
    mark.hidden = !reports[grouping][cue];
    const shares = new Shares(reports[grouping][cue] ?? levels.map(() => 0), () => {
      for (const field of fields) field.refresh();
      reports[grouping][cue] = shares.values;
      mark.hidden = false;
      const response = { [cue]: shares.fractions(levels) };
      link.save(`${grouping} ${cue}`, { move: "report", grouping, response });
    });
    const fields = levels.map((level, i) =>
      shares.field(i, say("in_percent", { name: `${label(cue)}: ${level}` })),
    );
    const rows = levels.map((level, i) => {
      const sure = () => shares.reset(levels.map((each) => Number(each === level)));
      return [button(label(level), sure, "quiet"), reference[cue][i], fields[i]];
    });
    return el(
      "section",
      { "data-cue": cue },
      el(
        "div",
        { class: "row" },
        el("h4", {}, label(cue)),
        sensors[cue] && badge(sensors[cue]),
        mark,
      ),
      record && el("p", { class: "notice record" }, say("record", record)),
      table([say("level"), say("reference"), say("your_report")], rows),
    );
  }

  function describe(grouping, records) {
    const fresher = grouping.seen > (records?.day ?? 0);
    const age = records && { day: records.day, growth: percent(records.growth) };
    const ask = () => link.send({ move: "ask", grouping: grouping.number });
    return [
      el("h3", {}, say("grouping", grouping)),
      badge(`${label(grouping.sector)}, ${timeLeft(grouping)}`),
      !grouping.seen && muted(say("no_records")),
      age && muted(say(records.growth < 1 ? "records_stale" : "records_final", age)),
      fresher && [muted(say("records_wait")), button(say("ask"), ask)],
    ];
  }

  function draw() {
    const grouping = work.groupings.find((each) => each.number === chosen);
    const records = work.records[chosen];
    const choose = (number) => {
      chosen = number;
      draw();
    };
    const later = work.groupings.filter((each) => each.days_left);
    pickers.show([chosen, work.groupings.map((each) => finished(each.number))], () => [
      [el("b", {}, say("ending_today")), picker(ending(work), chosen, finished, choose)],
      later.length && [el("b", {}, say("ending_later")), picker(later, chosen, finished, choose)],
    ]);
    about.show([grouping, records], () => describe(grouping, records));
    sheet.show([chosen, records], () =>
      cues.map((cue) => cueSheet(cue, chosen, records?.cues[cue])),
    );
  }

  return {
    element: el(
      "section",
      { class: "card stack" },
      pickers,
      about,
      muted(say("report_help")),
      sheet,
    ),
    update(now) {
      work = now.work;
      draw();
    },
    missing: () => ending(work).flatMap(({ number }) => (finished(number) ? [] : [number])),
  };
}
