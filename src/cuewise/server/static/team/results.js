// What a member is told: yesterday's feedback, and at the very end the true chances.

import { el } from "../participant/dom.js";
import { label, percent, say } from "../participant/words.js";
import { folded, muted, table } from "./parts.js";

function verifiedCues({ cues }, { verified, reported }) {
  return Object.entries(verified).map(([cue, level]) => {
    const share = reported[cue]?.[cues[cue].indexOf(level)];
    const own = share !== undefined && ` (${say("you_gave", { percent: percent(share) })})`;
    return el("span", { class: "fact" }, `${label(cue)}: `, el("b", {}, level), own);
  });
}

function verdict({ options }, shares, answer) {
  if (!shares) return say("no_report");
  const [given, most] = [shares[options.indexOf(answer)], Math.max(...shares)];
  const first = { option: label(options[shares.indexOf(most)]), percent: percent(most) };
  return [el("b", {}, percent(given)), most > given + 1e-6 && muted(say("favoured", first))];
}

export function yesterday(info, { feedback }) {
  if (!feedback.length) return null;
  const sources = Object.keys(feedback[0].sources ?? {});
  const judged = sources.length
    ? [say("the_answer"), ...sources.map((s) => say(`source_${s}`))]
    : [];
  const rows = feedback.map((each) => [
    each.number,
    ...(each.answer ? [el("b", {}, label(each.answer))] : []),
    ...sources.map((source) => verdict(info, each.sources[source], each.answer)),
    verifiedCues(info, each),
  ]);
  const heads = [say("grouping", { number: "" }), ...judged, say("verified")];
  const help = sources.length > 0 && muted(say("sources_help"));
  const card = folded(say("yesterday"), true, table(heads, rows), help);
  card.classList.add("yesterday");
  return card;
}

function trueChances({ cues, options }, { condition, chances }) {
  const tables = Object.entries(cues).map(([cue, levels]) => {
    const rows = options.map((option, i) => [label(option), ...chances[cue][i].map(percent)]);
    return table([label(cue), ...levels.map(label)], rows);
  });
  const title = condition
    ? `${say("true_chances")}: ${condition.replaceAll("=", " ")}`
    : say("true_chances");
  return folded(title, false, el("div", { class: "sheets" }, tables));
}

export function theEnd({ info, view }) {
  const scores = view.ending
    .filter((each) => each.trials)
    .map((each) =>
      el(
        "p",
        {},
        el("b", {}, label(each.condition.replaceAll("=", ": "))),
        ". ",
        say("team_score", each),
      ),
    );
  const onward = { class: "button primary", href: view.completion_url };
  const card = el(
    "section",
    { class: "card" },
    el("h2", { tabindex: -1 }, say("finished")),
    el("p", {}, say("saved")),
    scores,
    view.completion_url && el("a", onward, say("complete")),
  );
  return { element: [card, yesterday(info, view), view.ending.map((e) => trueChances(info, e))] };
}
