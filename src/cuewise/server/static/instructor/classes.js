// The list of classes, and the form that creates one from a built-in or an uploaded task.

import { el } from "../participant/dom.js";
import { byId, call, handler, openPreview } from "./api.js";

const MOST_MB = 45;
const form = byId("create");
const field = form.elements;
let chosen = [];

const pathOf = (file) => file.webkitRelativePath || file.name;

function choose(event) {
  chosen = [...event.target.files];
  field[event.target === field.files ? "folder" : "files"].value = "";
  const tasks = chosen.map(pathOf).filter((path) => /\.ya?ml$/i.test(path));
  field.main.replaceChildren(...tasks.map((path) => el("option", { value: path }, path)));
  field.main.parentElement.hidden = tasks.length < 2;
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** The chosen task's name, and the files in and under its folder by their path from there. */
async function upload() {
  if (!field.main.value) throw new Error("Choose a task file. Its name ends in .yaml.");
  const folder = field.main.value.replace(/[^/]*$/, "");
  const near = chosen.filter((file) => pathOf(file).startsWith(folder));
  if (near.reduce((sum, file) => sum + file.size, 0) > MOST_MB * 1e6)
    throw new Error(`These files hold over ${MOST_MB} MB. Give the task to cuewise serve instead.`);
  const files = {};
  for (const file of near) files[pathOf(file).slice(folder.length)] = await base64(file);
  return { task: field.main.value.slice(folder.length), files };
}

async function create(event) {
  const preview = event.submitter === field.preview;
  const asked = field.task.value ? { task: field.task.value } : await upload();
  for (const name of ["code", "cap", "id_parameter", "completion_url"])
    asked[name] = field[name].value.trim() || null;
  const created = await call("POST", "classes", { ...asked, preview });
  if (preview) openPreview(created);
  else location.assign(`/instructor/classes/${created.code}`);
}

function item({ code, title, created, closed, people }) {
  const day = new Date(created * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });
  return el(
    "li",
    { class: "row" },
    el("a", { href: `/instructor/classes/${code}` }, `${title}: ${code}`),
    el("span", { class: "muted" }, `${people} ${people === 1 ? "person" : "people"}, since ${day}`),
    el("span", { class: closed ? "badge" : "badge good" }, closed ? "closed" : "open"),
  );
}

field.task.onchange = () => {
  byId("upload").hidden = field.task.value !== "";
};
field.files.onchange = choose;
field.folder.onchange = choose;
form.onsubmit = handler(create);

handler(async () => {
  const { classes, built_in } = await call("GET", "classes");
  byId("classes").replaceChildren(...classes.map(item));
  byId("none").hidden = classes.length > 0;
  field.task.append(...built_in.map((name) => el("option", {}, name)));
  field.task.append(el("option", { value: "" }, "Upload my own…"));
})();
