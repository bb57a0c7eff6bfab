// The closing page: how the person's own learning went.

import { call, runPath } from "./api.js";
import { bar, chart } from "./chart.js";
import { el, showCard } from "./dom.js";
import { review } from "./review.js";
import { label, percent, say } from "./words.js";

/** A phase's name, with the stretch's trials if the phase has several stretches. */
function stretchName({ condition, phase, first, last, trials }, blocks) {
  const stretches = blocks.filter((each) => each.condition === condition && each.phase === phase);
  if (stretches.length === 1) return label(phase);
  return say(trials > 1 ? "block" : "block_of_one", { phase: label(phase), first, last });
}

/** The conditions' names are the experimenter's, so the person sees them numbered. */
function fullName(block, blocks) {
  const conditions = [...new Set(blocks.map((each) => each.condition))];
  const [stretch, number] = [stretchName(block, blocks), conditions.indexOf(block.condition) + 1];
  return conditions.length > 1 ? say("in_part", { number, stretch }) : stretch;
}

function byStretch(blocks) {
  const rows = blocks.map((block) => {
    const share = block.correct / block.trials;
    return bar(fullName(block, blocks), share, percent(share));
  });
  return chart(say("by_block"), rows);
}

function byCategory(categories) {
  const total = Object.values(categories).reduce((sum, count) => sum + count, 0);
  const rows = Object.entries(categories).map(([name, count]) =>
    bar(say(name), count / total, count, name.startsWith("effective") ? "good" : "bad"),
  );
  return total > 0 && chart(say("by_category"), rows);
}

/** A closing test leads, since the total also counts the guesses from before they had learned. */
function score(summary) {
  const { blocks, unscored } = summary;
  const test = summary.ends_with_test && blocks.length > 1 && blocks.at(-1);
  const { correct, trials } = test || summary;
  const text = [el("b", {}, percent(correct / trials)), " ", say("score", { correct, trials })];
  return [
    test && el("h3", {}, fullName(test, blocks)),
    trials > 0 && el("p", { class: "score" }, text),
    test && el("p", { class: "muted" }, say("in_all", { score: say("score", summary) })),
    unscored > 0 && el("p", { class: "muted" }, say("unscored", { count: unscored })),
  ];
}

export async function showSummary(released, page, signal) {
  const [summary, ownReview] = await Promise.all([
    call("GET", `${runPath(page.memory)}/summary`),
    review(page),
  ]);
  signal.throwIfAborted();
  const link = { class: "button primary", href: summary.completion_url, rel: "noreferrer" };
  showCard(
    say("finished"),
    el("p", {}, say(released ? "released" : "saved")),
    summary.completion_url && el("p", {}, el("a", link, say("complete"))),
    score(summary),
    byStretch(summary.blocks),
    byCategory(summary.categories),
    ownReview,
  );
}
