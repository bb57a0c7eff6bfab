// The cues of one trial, and how long they show.

import { announce, el } from "./dom.js";
import { mediaElement, play } from "./media.js";
import { countIn, flip, flipAfter } from "./timing.js";
import { label, say } from "./words.js";

const described = (cues) => cues.map(([cue, level]) => `${label(cue)}: ${level}.`).join(" ");

function noise() {
  const canvas = el("canvas", { class: "mask", width: 48, height: 48, "aria-hidden": "true" });
  const context = canvas.getContext("2d");
  for (let i = 0; i < 48 * 48; i++) {
    context.fillStyle = `hsl(${Math.random() * 360} 25% ${10 + Math.random() * 80}%)`;
    context.fillRect(i % 48, Math.floor(i / 48), 1, 1);
  }
  return canvas;
}

/**
 * Lay out a prompt's cues, unseen. Cues and mask are drawn ahead on layers of their own, so that
 * showing one changes only its opacity.
 *
 * Returns {element, show, reveal, expose, withhold}; one of the four is called once it is on screen.
 */
export async function stimulus(prompt) {
  const all = Object.entries(prompt.cues);
  const pictured = all.filter(([cue]) => prompt.media && prompt.pictured.includes(cue));
  const written = all.filter((pair) => !pictured.includes(pair));
  const media = prompt.media && (await mediaElement(prompt.media, described(pictured)));
  const list = written.map(([cue, level]) =>
    el("div", {}, el("dt", {}, label(cue)), el("dd", {}, label(level))),
  );
  const cues = el(
    "div",
    { class: "cues", inert: true },
    media,
    list.length > 0 && el("dl", { class: list.length > 6 && "many" }, list),
  );
  const point = el(
    "p",
    { class: "point" },
    prompt.exposure_ms && el("span", { "aria-hidden": "true" }, "+"),
  );
  const element = el("div", { class: "stimulus" }, point, cues, prompt.mask_ms > 0 && noise());

  function cuesOn() {
    element.dataset.showing = "cues";
    cues.inert = false;
    announce(`${say("trial", { number: prompt.done + 1 })}. ${described(all)}`);
    if (!media?.play) return;
    media.controls = !prompt.exposure_ms;
    play(media);
  }

  function cuesOff() {
    element.dataset.showing = prompt.mask_ms ? "mask" : "nothing";
    cues.inert = true;
    announce("");
    media?.pause?.();
  }

  return {
    element,
    show: cuesOn,

    /** Show the cues and leave them up. Calls `open` in the same frame, and returns its time. */
    async reveal(open) {
      await countIn(150);
      const opened = await flip(() => {
        cuesOn();
        open();
      });
      return { opened };
    },

    /** Show the cues, then the mask, each for its time, and call `open` as the last one goes. */
    async expose(open) {
      const frame = await countIn(200);
      const onset = await flip(cuesOn);
      const offset = await flipAfter(onset, prompt.exposure_ms, frame, () => {
        cuesOff();
        if (!prompt.mask_ms) open();
      });
      let opened = offset;
      if (prompt.mask_ms) {
        opened = await flipAfter(offset, prompt.mask_ms, frame, () => {
          element.dataset.showing = "nothing";
          open();
        });
      }
      point.replaceChildren();
      return { opened, exposure: offset - onset };
    },

    /** Show `note` in place of the cues. */
    withhold(note) {
      cues.replaceChildren();
      point.replaceChildren(note);
    },
  };
}
