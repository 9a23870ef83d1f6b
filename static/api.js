// Every call to the server. The session is a cookie plus a key that only this origin can read.

const KEY = "wallgrasp.page-key";
const SILENCE_MS = 3000;
const RETRY_MS = 1000;
const DOWNLOAD_MS = 60_000;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const hasSession = () => localStorage.getItem(KEY) !== null;

/** Who is signed in, once `watchState` has reported a state. */
export const caller = {};

export async function signIn(token) {
  localStorage.setItem(KEY, (await post("/session", { token })).page_key);
}

export async function signOut() {
  await send("DELETE", "/session");
  localStorage.removeItem(KEY);
}

const call = (method) => async (path, body) => {
  const response = await send(method, path, body);
  return response.status === 204 ? null : response.json();
};
export const [get, put, post, remove] = ["GET", "PUT", "POST", "DELETE"].map(call);

/** An object URL of a file, since an <img> or a link cannot send the page's key by itself. */
export const fileUrl = async (path) => URL.createObjectURL(await (await send("GET", path)).blob());

export async function download(path, name) {
  const href = await fileUrl(path);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

export const downloadSnapshot = (id) => download(`/proposals/${id}/snapshot`, `wallgrasp-${id.slice(0, 8)}.zip`);

/** Reports each state, and null when the link is lost. Returns once the session has ended. */
export async function watchState(onState) {
  let link;
  // A browser opens six connections to a server. Streams of hidden tabs could take them all, and
  // leave none for Stop.
  document.addEventListener("visibilitychange", () => document.hidden && link?.abort());
  for (;;) {
    if (document.hidden) await untilEvent(document, "visibilitychange");
    link = new AbortController();
    try {
      await readEvents(onState, link);
    } catch (error) {
      if (error.status === 401) return localStorage.removeItem(KEY);
    }
    onState(null);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

const untilEvent = (target, name) =>
  new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

async function readEvents(onState, link) {
  const giveUpSoon = () => setTimeout(() => link.abort(), SILENCE_MS);
  let watchdog = giveUpSoon();
  Object.assign(caller, await (await send("GET", "/me", undefined, link.signal)).json());
  const response = await send("GET", "/events", undefined, link.signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    clearTimeout(watchdog);
    watchdog = giveUpSoon();
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) onState(JSON.parse(line.slice(6)));
  }
}

async function send(method, path, body, signal) {
  const headers = { "X-Wallgrasp-Page-Key": localStorage.getItem(KEY) ?? "" };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(path, { method, headers, signal, body }).catch(() =>
    Promise.reject(new Refusal(0, "The server did not answer.")),
  );
  if (!response.ok) throw new Refusal(response.status, (await response.json()).detail);
  return response;
}
