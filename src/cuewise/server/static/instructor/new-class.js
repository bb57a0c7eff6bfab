// The form that creates a class: from a built-in task, or from cases or a task that is uploaded.

import { el } from "../participant/dom.js";
import { byId, call, handler, openPreview, write } from "./api.js";
import { showCases } from "./cases.js";
import { forgetPlan, noteChange, plan, showPlan, showSteps } from "./plan.js";
import {
  add,
  areKnown,
  chosenFiles,
  discard,
  droppedFiles,
  send,
  upload,
  whatWasChosen,
} from "./upload.js";
import { counted, sentence } from "./wording.js";

const NOTHING = { cases: [], mistakes: [], warnings: [], steps: [], cues: [], plan: null };
const form = byId("create");
const field = form.elements;
const INVITATION = [byId("drop-heading").textContent, byId("drop-help").textContent];
let draft = NOTHING;
let copy;
let queue = Promise.resolve();

/** A list in a box of its own, which is part of the page and so covers nothing. */
function box(tone, heading, lines) {
  const items = lines.map((line) => el("li", {}, line));
  const list = el("ul", { tabindex: 0, "aria-label": heading }, items);
  return lines.length ? [el("div", { class: `notice ${tone}` }, el("h3", {}, heading), list)] : [];
}

/** A lone task file is used without asking. One with mistakes may be some other program's YAML. */
function sourceInDoubt() {
  const tasks = [...field.source.options].filter(({ value }) => /\.ya?ml$/i.test(value));
  const settled = tasks.length === 1 && tasks[0].selected && draft.mistakes.length === 0;
  return field.source.length > 1 && !settled;
}

function draw() {
  const { mistakes, warnings, steps } = draft;
  const uploading = upload.files.size > 0;
  const [heading, help] = mistakes.length
    ? ["Drop the mended or missing files here", "Only what has changed is sent again."]
    : [`You chose ${whatWasChosen()}`, "To use other cases, drop them here."];
  write("drop-heading", uploading ? heading : INVITATION[0]);
  write("drop-help", uploading ? help : INVITATION[1]);
  byId("built-in").hidden = uploading;
  byId("start-again").hidden = !uploading;
  byId("sources").hidden = !uploading || !sourceInDoubt();
  byId("mistakes").replaceChildren(
    ...box("bad", `${counted(mistakes.length, "mistake")} to mend`, mistakes),
  );
  byId("summary").replaceChildren(...showSteps(steps), ...box("warn", "Worth a look", warnings));
  showCases(draft.cases);
  showPlan(draft);
  byId("refusal").replaceChildren();
}

/** Do one thing at a time, so that a class is made from all that was chosen before the press. */
function inTurn(work) {
  queue = queue.then(work).catch((error) => {
    if (error.key === "not_found") discard(); // The server no longer has the files.
    draft = { ...NOTHING, mistakes: [error.message] };
  });
  return queue.then(() => {
    byId("sending").hidden = true;
    draw();
  });
}

function showProgress(text, share) {
  byId("sending").hidden = false;
  write("sending-text", text);
  if (share) byId("sent").value = share;
  else byId("sent").removeAttribute("value");
}

const drafting = () => ({ upload: upload.id, source: field.source.value, plan });

async function redraft() {
  draft = await call("POST", `uploads/${upload.id}/draft`, drafting());
}

function startAgain() {
  discard();
  forgetPlan();
  draft = NOTHING;
  field.source.replaceChildren();
}

async function sendAndCheck() {
  showProgress("Looking at the files…");
  const onProgress = (sent, all) => showProgress(`Sent ${sent} of ${all}`, sent / all);
  const { source, sources } = await send(
    field.source.length ? field.source.value : null,
    onProgress,
  );
  const option = (value) =>
    el("option", { value, selected: value === source }, value || "The folders of pictures");
  field.source.replaceChildren(...sources.map(option));
  showProgress("Checking the cases…");
  await redraft();
}

/** Files mend the upload if it has mistakes or older versions of them. Otherwise they replace it. */
async function take(files) {
  if (!files.length) return;
  if (!(field.source.length && (draft.mistakes.length || areKnown(files)))) startAgain();
  add(files, field.source.value);
  await sendAndCheck();
}

async function create(preview) {
  await queue;
  if (draft.mistakes.length) {
    byId("mistakes").scrollIntoView({ block: "center" });
    throw new Error("Mend the mistakes above first.");
  }
  const asked = upload.files.size ? drafting() : { task: field.task.value };
  for (const name of ["code", "cap", "id_parameter", "completion_url"])
    asked[name] = field[name].value.trim() || null;
  return call("POST", "classes", { ...asked, preview });
}

/** A large task takes a while to store, so its trial copy serves until something is changed. */
async function trialCopy() {
  await queue;
  const of = upload.files.size ? draft : field.task.value;
  if (copy?.of !== of) copy = { of, ...(await create(true)) };
  return copy;
}

async function downloadTask() {
  const { code } = await trialCopy();
  el("a", { href: `/api/classes/${code}/task.zip`, download: true }).click();
}

async function submit({ submitter }) {
  byId("refusal").replaceChildren();
  write("working", "Storing the task…");
  try {
    if (submitter === field.preview) await openPreview(trialCopy);
    else if (submitter === field.download) await downloadTask();
    else location.assign(`/instructor/classes/${(await create(false)).code}`);
  } catch (error) {
    byId("refusal").append(el("p", { class: "notice bad" }, sentence(error.message)));
  }
  write("working", "");
}

export function offerTasks(builtIn) {
  field.task.append(...builtIn.map((name) => el("option", {}, name)));
}

for (const input of [field.files, field.folder])
  input.onchange = () => {
    const files = chosenFiles(input);
    inTurn(() => take(files));
  };
// A file that is dropped anywhere is taken, or else the browser would leave the page to show it.
addEventListener("dragover", (event) => {
  event.preventDefault();
  byId("drop").classList.add("over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  byId("drop").classList.remove("over");
  const files = droppedFiles(event.dataTransfer);
  inTurn(async () => take(await files));
});
addEventListener("pagehide", () => {
  startAgain();
  draw();
});
byId("start-again").onclick = () => inTurn(startAgain);
byId("plan").onchange = ({ target }) => {
  if (!target.reportValidity()) return;
  noteChange(target);
  inTurn(redraft);
};
// Enter in a field of the plan settles that field, and does not start the class.
byId("plan").onkeydown = (event) => {
  if (event.key !== "Enter" || event.target === field.instructions) return;
  event.preventDefault();
  event.target.blur();
};
field.source.onchange = () => inTurn(sendAndCheck);
form.onsubmit = handler(submit);
