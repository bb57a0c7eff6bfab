// Display timing, by the browser's frames. All times are on the clock of `event.timeStamp`.

const nextFrame = () => new Promise(requestAnimationFrame);

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Let about `ms` pass in frames, and return the length of one. Waits while the tab is hidden. */
export async function countIn(ms) {
  const times = [await nextFrame()];
  while (times.at(-1) - times[0] < ms || times.length < 4) times.push(await nextFrame());
  const gaps = times.slice(1).map((time, i) => time - times[i]);
  return gaps.sort((a, b) => a - b)[gaps.length >> 1];
}

/**
 * Change the screen in one frame, and return when that showed: a change made in one frame's
 * callback reaches the screen as the next frame begins.
 */
export async function flip(change) {
  await nextFrame();
  change();
  return nextFrame();
}

/**
 * Make `change` show a whole number of frames after `since`, the nearest to `ms`, and return when
 * it did. Call it straight after a flip. A frame that the browser drops counts as shown.
 */
export async function flipAfter(since, ms, frame, change) {
  const frames = Math.round(ms / frame);
  let now = since;
  while (Math.round((now - since) / frame) + 1 < frames) now = await nextFrame();
  change();
  return nextFrame();
}
