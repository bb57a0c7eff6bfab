// The participant's page: find the class, get the person in, and play their run.

import { call, halt, Refusal } from "./api.js";
import { el, proceed, showCard } from "./dom.js";
import { askForClass, handOverCode, signIn, welcomeBack } from "./door.js";
import { clearHeader, showMenu, showTitle } from "./header.js";
import { Memory } from "./memory.js";
import { playRun } from "./run.js";
import { say, setWords } from "./words.js";

/** Stop whatever is under way: from here on, nothing is sent and nothing is remembered. */
function stop({ memory }) {
  halt();
  memory.close();
  clearHeader();
  document.querySelector("dialog")?.close();
}

async function deadEnd(heading, text, again) {
  const card = showCard(heading, el("p", {}, text));
  if (!again) return;
  await proceed(card, again);
  location.reload();
}

async function leave(how, page) {
  const run = `runs/${page.memory.get("run")}`;
  if (how === "withdraw") {
    await call("DELETE", run).catch((refusal) => {
      // So it is when the first reply was lost; but also when another device has taken the run.
      if (refusal.key !== "no_run") throw refusal;
      how = "unknown";
    });
  }
  page.memory.clear();
  stop(page);
  if (how === "withdraw") return deadEnd(say("withdrawn"), say("withdrawn_help"));
  if (how === "unknown") return deadEnd(say("signed_out"), say("error_no_run"), say("continue"));
  // This computer has forgotten the run, whether or not the server can be told.
  fetch(`/api/${run}/sign-out`, { method: "POST", keepalive: true }).catch(() => {});
  return deadEnd(say("signed_out"), say("signed_out_help"), say("continue"));
}

/** Only the newest tab plays. The server refuses a fork in any case; this spares the confusion. */
function giveWayToNewerTabs(page) {
  const channel = new BroadcastChannel(page.memory.name);
  channel.postMessage("opened");
  channel.onmessage = () => {
    stop(page);
    deadEnd(say("other_tab"), say("other_tab_help"), say("continue_here"));
  };
}

async function attend(page) {
  const { info, memory } = page;
  const play = info.team ? (await import("../team/team.js")).playTeam : playRun;
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (!memory.get("run")) await signIn(page);
  else if (!reloaded && !page.recruit) await welcomeBack(page, () => leave("sign_out", page));
  for (;;) {
    showMenu(page, (how) => leave(how, page).catch(failed));
    if (memory.get("fresh")) await handOverCode(page);
    const refusal = await play(page).catch((error) => error);
    if (refusal.key === "closed") {
      await proceed(showCard(refusal.message, el("p", {}, say("closed_help"))), say("retry"));
    } else if (refusal.key === "no_run") {
      memory.set({ run: null, code: null });
      clearHeader();
      await signIn(page, refusal.message);
    } else throw refusal;
  }
}

async function main() {
  const code = location.pathname.match(/^\/join\/([^/]+)/)?.[1];
  const info = code && (await call("GET", `classes/${code}`).catch(() => null));
  setWords((info || (await call("GET", "text"))).text);
  if (!info) return askForClass(code && say("error_no_class"));
  showTitle(info);
  const recruit =
    info.id_parameter && new URLSearchParams(location.search).get(info.id_parameter)?.trim();
  const page = {
    info,
    recruit,
    memory: new Memory([info.code, recruit].filter(Boolean).join(":")),
  };
  giveWayToNewerTabs(page);
  return attend(page);
}

function failed(error) {
  if (!(error instanceof Refusal)) reportError(error);
  halt();
  deadEnd(say("failed"), error.message, say("retry"));
}

// A held Enter would otherwise press each new button as it gets the focus, feedback unread.
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target.matches("button"))
    event.preventDefault();
});

main().catch(failed);
