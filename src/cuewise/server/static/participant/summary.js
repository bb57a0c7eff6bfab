// The closing page: how the person's own learning went.

import { el, showCard } from "./dom.js";
import { label, percent, say } from "./words.js";

function bar(name, part, whole, figure, tone = "") {
  const fill = el("div", { class: `bar ${tone}` });
  fill.style.setProperty("--share", `${(100 * part) / whole}%`);
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, name),
    el("td", {}, el("div", { class: "measure" }, fill, el("b", { class: "number" }, figure))),
  );
}

const chart = (caption, rows) =>
  rows.length > 0 &&
  el("table", { class: "chart" }, el("caption", {}, caption), el("tbody", {}, rows));

export function showSummary({ trials, correct, blocks, categories, completion_url }, released) {
  const stretches = blocks.map((block) =>
    bar(
      say(block.trials > 1 ? "block" : "block_of_one", { ...block, phase: label(block.phase) }),
      block.correct,
      block.trials,
      percent(block.correct / block.trials),
    ),
  );
  const labelled = Object.values(categories).reduce((total, count) => total + count, 0);
  const kinds = Object.entries(categories).map(([name, count]) =>
    bar(say(name), count, labelled, count, name.startsWith("effective") ? "good" : "bad"),
  );
  const back =
    completion_url &&
    el("a", { class: "button primary", href: completion_url, rel: "noreferrer" }, say("complete"));
  showCard(
    say("finished"),
    el("p", {}, say(released ? "released" : "saved")),
    back && el("p", {}, back),
    trials > 0 &&
      el(
        "p",
        { class: "score" },
        el("b", {}, percent(correct / trials)),
        " ",
        say("score", { correct, trials }),
      ),
    chart(say("by_block"), stretches),
    labelled > 0 && chart(say("by_category"), kinds),
  );
}
