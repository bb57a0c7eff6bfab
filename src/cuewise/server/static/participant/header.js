// The bar above every screen: progress, the instructions again, and the ways out.

import { ask, button, el, prose } from "./dom.js";
import { say } from "./words.js";

const part = (id) => document.getElementById(id);

export function showTitle({ title, preview }) {
  document.title = title;
  const mark = preview ? [" ", el("span", { class: "badge warn" }, say("preview"))] : [];
  document.querySelector("h1").replaceChildren(title, ...mark);
}

export function showProgress(prompt) {
  if (!prompt?.planned) return part("progress").replaceChildren();
  const { done, planned } = prompt;
  const text = say("progress", { done, planned });
  part("progress").replaceChildren(
    el("progress", { value: done, max: planned, "aria-label": text }),
    el("span", { class: "muted number", "aria-hidden": "true" }, text),
  );
}

export function showInstructionsButton({ instructions, phase_instructions } = {}) {
  const again = () =>
    ask(say("instructions"), [prose(instructions), prose(phase_instructions)], {
      close: say("close"),
    });
  Object.assign(part("instructions"), {
    onclick: again,
    hidden: !instructions && !phase_instructions,
  });
}

export const personalCode = (code) =>
  el("p", { class: "code" }, el("code", { translate: "no" }, code));

/** Offer the ways out. `leave` is called with "sign_out" or "withdraw", once that is confirmed. */
export function showMenu({ info, memory }, leave) {
  const mayWithdraw = Boolean(info.consent || info.id_parameter);
  async function account() {
    const body = [
      el("p", {}, say("code_help", { name: memory.get("name") })),
      personalCode(memory.get("code")),
      memory.get("unsent") && el("p", { class: "notice warn" }, say("unsent_warning")),
    ];
    const choices = { close: say("close"), sign_out: say("sign_out") };
    if (mayWithdraw) choices.withdraw = say("withdraw");
    let choice = await ask(say("your_code"), body, choices);
    if (choice === "withdraw") {
      const sure = { close: say("stay"), withdraw: say("withdraw_now") };
      choice = await ask(say("withdraw"), el("p", {}, say("withdraw_help")), sure);
    }
    if (["sign_out", "withdraw"].includes(choice)) leave(choice);
  }
  part("menu").replaceChildren(
    el("button", { id: "instructions", class: "quiet", hidden: true }, say("instructions")),
    button(say("leave"), account, "quiet"),
  );
}

export function clearHeader() {
  for (const id of ["progress", "menu"]) part(id).replaceChildren();
}
