// What the instructor's pages share: calling the server, and saying how it went.

export const byId = (id) => document.getElementById(id);

/** Call the API. Throws an error whose message is fit to show. */
export async function call(method, path, body) {
  const reply = await fetch(`/api/${path}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Is cuewise serve still running?");
  });
  if (reply.status === 401) location.reload();
  const content = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(content.message ?? `The server answered ${reply.status}.`);
  return content;
}

let fading;

/** Put up a line at the foot of the window. Good news goes away by itself. */
export function tell(text, tone = "good") {
  const notice = byId("notice");
  clearTimeout(fading);
  if (notice.textContent !== text) notice.textContent = text;
  notice.className = `notice ${tone}`;
  if (tone === "good") fading = setTimeout(() => notice.replaceChildren(), 5000);
}

/** Make a listener that ignores a second press while it works, and shows what goes wrong. */
export function handler(work) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy || event?.detail > 1) return;
    busy = true;
    tell("");
    try {
      await work(event);
    } catch (error) {
      tell(error.message, "bad");
    }
    busy = false;
  };
}

/** Open a trial copy of a class in a new tab, or here if the browser refuses one. */
export function openPreview({ code }) {
  if (!open(`/join/${code}`)) location.assign(`/join/${code}`);
}

byId("sign-out").onclick = handler(async () => {
  await call("POST", "sign-out");
  location.reload();
});
