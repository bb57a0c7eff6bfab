import { el } from "./dom.js";
import { say } from "./words.js";

/** A page of questions. Returns {element, value}; value() leaves out those not answered. */
export function questionsControl(questions, { start, changed }) {
  const parts = questions.map((question) => {
    const text = [
      question.text,
      !question.required && el("span", { class: "muted" }, ` ${say("optional")}`),
    ];
    const control = question.kind === "choice" ? choices : typed;
    return control(question, text, start?.[question.name]);
  });
  const answers = () => questions.map((question, i) => [question.name, parts[i].value()]);
  return {
    element: el(
      "div",
      { class: "stack", oninput: changed },
      parts.map((part) => part.element),
    ),
    value: () => Object.fromEntries(answers().filter(([, answer]) => answer != null)),
  };
}

function choices({ name, choices, several, required }, text, start) {
  const boxes = choices.map((value) =>
    el("input", {
      type: several ? "checkbox" : "radio",
      name,
      value,
      checked: [start].flat().includes(value),
    }),
  );
  const ticked = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const check = () =>
    boxes[0].setCustomValidity(required && !ticked().length ? say("required") : "");
  check();
  const element = el(
    "fieldset",
    { onchange: check },
    el("legend", {}, text),
    several && el("div", { class: "muted" }, say("several")),
    boxes.map((box) => el("label", {}, box, box.value)),
  );
  return { element, value: () => (several && ticked().length ? ticked() : ticked()[0]) };
}

function typed({ kind, required }, text, value) {
  const number = kind === "number";
  const field = el("input", {
    required,
    value,
    autocomplete: "off",
    ...(number
      ? { type: "number", step: "any" }
      : { maxlength: 500, pattern: required && ".*\\S.*" }),
  });
  function answer() {
    if (!field.value.trim()) return null;
    return number ? field.valueAsNumber : field.value.trim();
  }
  return { element: el("label", {}, text, field), value: answer };
}
