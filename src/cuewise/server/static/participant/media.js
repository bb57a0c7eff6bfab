// Pictures and video, fetched whole and decoded before anything is timed.

import { download, Refusal } from "./api.js";
import { el } from "./dom.js";

const KEPT_BYTES = 64e6;
const files = new Map();
let keptBytes = 0;

async function fetched(url) {
  const blob = await download(url);
  const video = blob.type.startsWith("video/");
  const entry = {
    video,
    size: blob.size,
    source: video ? URL.createObjectURL(blob) : await inline(blob),
  };
  keptBytes += blob.size;
  // Oldest first. The last few may be on screen, or about to be.
  for (const old of [...files.keys()].slice(0, -4)) {
    if (keptBytes <= KEPT_BYTES) break;
    const { size, source } = await files.get(old);
    if (files.delete(old)) keptBytes -= size;
    URL.revokeObjectURL(source);
  }
  return entry;
}

/** A data: address has no origin, so an SVG opened from it cannot reach this site. */
const inline = (blob) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });

function file(url) {
  const entry = files.get(url) ?? fetched(url);
  files.delete(url);
  files.set(url, entry);
  return entry;
}

/** Start fetching. Any failure comes up again when the file is needed. */
export const preload = (url) => url && file(url).catch(() => files.delete(url));

/** An element that can show the file at once. `description` stands in for it, for screen readers. */
export async function mediaElement(url, description) {
  const { video, source } = await file(url);
  try {
    return video ? await clip(source, description) : await picture(source, description);
  } catch {
    throw new Refusal("media");
  }
}

async function picture(src, alt) {
  const image = el("img", { src, alt, draggable: "false" });
  await image.decode();
  return image;
}

const clip = (src, description) =>
  new Promise((resolve, onerror) => {
    const video = el("video", {
      src,
      playsinline: true,
      preload: "auto",
      "aria-label": description,
      onerror,
    });
    video.onloadeddata = () => resolve(video);
    video.load();
  });

/** Browsers refuse sound until the person has touched the page, as after a reload. */
export async function play(video) {
  await video.play().catch(() => {
    video.muted = true;
    return video.play().catch(() => {});
  });
}
