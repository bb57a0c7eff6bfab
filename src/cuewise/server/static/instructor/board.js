// The live board: the whole class, or the one person whom the address names.

import { byId, handler, redraw, write } from "./api.js";
import { classPath, group, onChange, watch } from "./live.js";
import { changeSettings, joinAddress, offerDownloads, showHowToJoin } from "./manage.js";
import { drawPerson } from "./person.js";
import { drawRoster } from "./roster.js";
import { drawWholeClass } from "./whole-class.js";
import { headcount } from "./wording.js";

let updateTeams;
let scrolled = 0;

const openPerson = () => group.people.find(({ id }) => location.hash === `#person-${id}`);

function drawHeading() {
  const { title, code, state, cap } = group.about;
  const joined = headcount(group.people.length);
  document.title = `${title}: ${code} · cuewise`;
  write("title", title);
  write("code", code);
  write("state", state);
  write("size", cap ? `${joined}, with a cap of ${cap.toLocaleString("en")}` : joined);
  byId("state").className = state === "open" ? "badge good" : "badge warn";
}

async function drawTeams() {
  updateTeams ??= import("../team/board.js").then((team) =>
    team.showTeams(byId("people"), classPath),
  );
  await (await updateTeams)();
}

function draw() {
  const person = !group.about.team && openPerson();
  byId("class").hidden = Boolean(person);
  byId("person").hidden = !person;
  drawHeading();
  if (group.about.team) return drawTeams();
  if (person) return drawPerson(person);
  redraw(byId("join"), group.about.join_url, joinAddress);
  byId("empty").hidden = group.people.length > 0;
  byId("everyone").hidden = group.people.length === 0;
  drawWholeClass();
  drawRoster();
}

addEventListener("hashchange", () => {
  if (!group.about) return;
  if (!byId("class").hidden) scrolled = scrollY;
  draw();
  if (openPerson()) byId("name").focus();
  scrollTo(0, openPerson() ? 0 : scrolled);
});
byId("show-code").onclick = handler(showHowToJoin);
byId("download").onclick = handler(offerDownloads);
byId("settings").onclick = handler(changeSettings);
onChange(draw);
watch();
