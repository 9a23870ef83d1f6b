// Every call to the server. The session is a cookie plus a key that only this origin can read.

const KEY = "wallgrasp.page-key";
const SILENCE_MS = 3000;
const RETRY_MS = 1000;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const hasSession = () => localStorage.getItem(KEY) !== null;

export async function signIn(token) {
  localStorage.setItem(KEY, (await post("/session", { token })).page_key);
}

export async function signOut() {
  await send("DELETE", "/session");
  localStorage.removeItem(KEY);
}

export const get = async (path) => (await send("GET", path)).json();
export const put = async (path, body) => (await send("PUT", path, body)).json();
export const remove = async (path) => (await send("DELETE", path)).json();
export const post = async (path, body) => (await send("POST", path, body)).json();

/** Asks for a proposal. Its options travel as a form's part. */
export async function propose(options) {
  const form = new FormData();
  form.set("options", JSON.stringify(options));
  return (await send("POST", "/proposals", form)).json();
}

/** An object URL of a file, since an <img> or a link cannot send the page's key by itself. */
export const fileUrl = async (path) => URL.createObjectURL(await (await send("GET", path)).blob());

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
