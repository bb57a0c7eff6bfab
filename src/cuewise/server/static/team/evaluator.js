// An evaluator's desk: the final reports, an estimate for each grouping, and a table of chances.

import { chancesControl } from "../participant/chances.js";
import { el } from "../participant/dom.js";
import { probabilityControl } from "../participant/probabilities.js";
import { label, percent, say } from "../participant/words.js";
import { ending, folded, muted, named, part, picker } from "./parts.js";

/** A report in words, from its likeliest level down. Slivers are left out. */
function inWords(levels, shares) {
  const ranked = levels.map((level, i) => [level, shares[i]]).sort((a, b) => b[1] - a[1]);
  const shown = ranked.filter(([, share], place) => !place || share >= 0.05);
  return shown.map(([level, share]) =>
    el(
      "span",
      {},
      el(share > ranked[0][1] - 0.05 ? "b" : "span", {}, level),
      ` (${percent(share)})`,
    ),
  );
}

function chances({ cues, options }, link, work) {
  const byName = (table) =>
    Object.fromEntries(
      Object.entries(cues).map(([cue, levels]) => {
        const rows = table[cue].map((row) => named(levels, row));
        return [cue, named(options, rows)];
      }),
    );
  let waiting = false;
  const control = chancesControl(cues, options, {
    start: byName(work.chances),
    counts: byName(work.counts),
    changed() {
      // One press can change every row.
      if (!waiting) queueMicrotask(save);
      waiting = true;
    },
  });
  let saved = control.value();
  function save() {
    const now = control.value();
    for (const [cue, rows] of Object.entries(now))
      if (JSON.stringify(rows) !== JSON.stringify(saved[cue]))
        link.save(`chances ${cue}`, { move: "chances", response: { [cue]: rows } });
    [saved, waiting] = [now, false];
  }
  return [muted(say("table_help")), muted(say("chances_help")), control.element];
}

export function evaluatorsDesk({ info, link, view }) {
  const [pickers, reports, form] = [part("div", { class: "pickers" }), part(), part()];
  // Only this page changes its person's estimates, so its copy is the latest.
  const { estimates } = view.work;
  let now = view;
  let chosen = ending(view.work)[0].number;

  function listReports(given, final) {
    const entries = Object.entries(info.cues).map(([cue, levels]) => {
      const absent = say(final ? "no_report" : "report_due");
      const words = Object.hasOwn(given, cue) ? inWords(levels, given[cue]) : absent;
      return el("div", {}, el("dt", {}, label(cue)), el("dd", {}, words));
    });
    const unseen = final && Object.keys(given).length === 0 && muted(say("no_reports"));
    return [el("h3", {}, say("final_reports")), unseen, el("dl", { class: "reports" }, entries)];
  }

  function estimate(grouping) {
    const control = probabilityControl(info.options, {
      start: estimates[grouping] && named(info.options, estimates[grouping]),
      legend: `${say("grouping", { number: grouping })}. ${say("probabilities")}`,
      changed() {
        const response = control.value();
        estimates[grouping] = info.options.map((option) => response[option]);
        link.save(`estimate ${grouping}`, { move: "estimate", grouping, response });
      },
    });
    return control.element;
  }

  function draw() {
    const [given, final] = [now.work.reports[chosen], now.stage === "evaluator"];
    const choose = (number) => {
      chosen = number;
      draw();
    };
    pickers.show([chosen, Object.keys(estimates)], () => [
      el("b", {}, say("ending_today")),
      picker(ending(now.work), chosen, (number) => estimates[number], choose),
    ]);
    reports.show([given, final], () => listReports(given, final));
    form.show([chosen, final], () => (final ? estimate(chosen) : muted(say("estimate_later"))));
  }

  return {
    element: [
      el(
        "section",
        { class: "card stack" },
        pickers,
        el("div", { class: "beside" }, reports, form),
      ),
      folded(say("your_chances"), true, chances(info, link, view.work)),
    ],
    update(next) {
      now = next;
      draw();
    },
    missing: () => ending(now.work).flatMap(({ number }) => (estimates[number] ? [] : [number])),
  };
}
