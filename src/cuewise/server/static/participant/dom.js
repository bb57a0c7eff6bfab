// Building screens. Text only ever becomes text nodes, so a task or a name cannot add markup.

/** Make an element. `on...` keys are listeners; attributes that are false or null are left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

export const button = (label, onclick, kind = "primary") =>
  el("button", { type: "button", class: kind, onclick }, label);

/** Plain text as elements: a blank line ends a paragraph, and lines starting "- " form a list. */
export function prose(text) {
  return (text ?? "").split(/\n\s*\n/).flatMap((block) => {
    const [opening, ...items] = block.split(/^\s*- /m).map((part) => part.trim());
    const list = items.map((item) => el("li", {}, item));
    return [opening && el("p", {}, opening), list.length > 0 && el("ul", {}, list)].filter(Boolean);
  });
}

/** Replace the screen. */
export function show(screen) {
  document.querySelector("main").replaceChildren(screen);
  scrollTo(0, 0);
}

/** Show a card under a heading, which takes the focus so that a screen reader starts there. */
export function showCard(heading, ...children) {
  const title = el("h2", { tabindex: -1 }, heading);
  const card = el("section", { class: "card sheet" }, title, ...children);
  show(card);
  title.focus({ preventScroll: true });
  return card;
}

/** Call `listener` for each fresh press of a key, until `signal` aborts. Dialogs keep their keys. */
export function onKey(listener, signal) {
  const filtered = (event) => {
    const other = event.repeat || event.ctrlKey || event.metaKey || event.altKey;
    if (!other && !document.querySelector("dialog[open]")) listener(event);
  };
  addEventListener("keydown", filtered, { signal });
}

/** Add a button to `parent` and wait for it. Enter presses it, unless another control has focus. */
export function proceed(parent, label) {
  return new Promise((resolve) => {
    const pressed = new AbortController();
    const go = button(label, () => {
      pressed.abort();
      go.disabled = true;
      resolve();
    });
    onKey((event) => {
      if (!go.isConnected) return pressed.abort();
      if (event.key !== "Enter" || event.target.closest("a, button, input, summary")) return;
      event.preventDefault();
      go.click();
    }, pressed.signal);
    parent.append(go);
  });
}

/** Open a dialog. Resolves to the key of the button in `choices` that closed it, or to "". */
export function ask(heading, body, choices) {
  const buttons = Object.entries(choices).map(([value, label]) => el("button", { value }, label));
  const dialog = el(
    "dialog",
    { class: "card", "aria-label": heading },
    el("h2", {}, heading),
    body,
    el("form", { method: "dialog", class: "row" }, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}

/** Put up a line that stays whatever the screen; "" takes it down. */
export function notify(text) {
  const notice = document.getElementById("notice");
  if (notice.textContent !== text) notice.textContent = text;
}

/** Have a screen reader say something. */
export function announce(text) {
  document.getElementById("spoken").textContent = text;
}
