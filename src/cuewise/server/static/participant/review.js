// The person's own progress by answer, and the cases that they missed.

import { call, runPath } from "./api.js";
import { earlierCase, explanationView } from "./case.js";
import { bar, chart } from "./chart.js";
import { ask, button, el } from "./dom.js";
import { answerText, responseText } from "./results.js";
import { label, percent, say } from "./words.js";

/** Cases are added a few at a time, since each may have a large picture. */
const AT_ONCE = 4;

function byAnswer({ answers, tests_over }) {
  const rows = answers.map(({ answer, correct, trials }) => {
    const counts = el("span", { class: "muted" }, say("score", { correct, trials }));
    return bar([label(answer), " ", counts], correct / trials, percent(correct / trials));
  });
  return chart(say(tests_over ? "by_answer" : "by_answer_in_practice"), rows);
}

const missedCase = (feedback) =>
  el(
    "li",
    { tabindex: -1 },
    feedback.case && earlierCase(feedback.case),
    el(
      "div",
      {},
      el("p", {}, el("b", {}, answerText(feedback)), el("br"), responseText(feedback)),
      explanationView(feedback),
    ),
  );

function missedCases(all) {
  const missed = all.filter((each) => each.case || each.explanation || each.explanation_media);
  if (missed.length === 0) return null;
  const list = el("ol", { class: "missed" });
  const more = button(say("show_more"), () => addSome().focus(), "");
  function addSome() {
    const added = missed.slice(list.children.length).slice(0, AT_ONCE).map(missedCase);
    list.append(...added);
    more.hidden = list.children.length === missed.length;
    return added[0];
  }
  addSome();
  return [el("h3", {}, say("missed_cases", { count: missed.length })), list, more];
}

/** Fetch and lay out the review; null if it is empty, or if a test is under way. */
export async function review({ memory }, withCases = true) {
  const sent = await call("GET", `${runPath(memory)}/review`).catch((refusal) => {
    if (refusal.key !== "conflict") throw refusal;
  });
  const progress = sent && byAnswer(sent);
  if (!progress) return null;
  const cases = withCases
    ? missedCases(sent.missed)
    : sent.missed.length > 0 && el("p", { class: "muted" }, say("missed_later"));
  const later = sent.more_once_closed && el("p", { class: "muted" }, say("missed_once_closed"));
  return el("div", { class: "review" }, progress, later, cases);
}

/** Show the review in a dialog. The case being judged may be a missed one, so those wait. */
export async function showReview(page) {
  const body = await review(page, !document.querySelector(".trial:not(:has(.feedback))")).catch(
    (refusal) => el("p", {}, refusal.message),
  );
  return ask(say("your_progress"), body ?? el("p", {}, say("no_progress")), {
    close: say("close"),
  });
}
