// Signs in, by link or by form, and then hands over to the page's own module.

import { hasSession, signIn, signOut } from "./api.js";
import { byId, write } from "./dom.js";

const page = await import(`./${document.body.dataset.page}.js`);

async function enter(token) {
  try {
    if (token) await signIn(token);
  } catch (error) {
    write("sign-in-error", error.message);
  }
  byId("sign-in").hidden = hasSession();
  byId("console").hidden = !hasSession();
  if (!hasSession()) return byId("token").focus();
  byId("token").value = "";
  await page.run();
  location.reload();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  enter(byId("token").value.trim());
});
byId("sign-out").addEventListener("click", () => signOut().then(() => location.reload()));
addEventListener("hashchange", () => location.reload());

// A sign-in link carries the token in its fragment, which a browser never sends to a server.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
history.replaceState(null, "", location.pathname);
enter(linked);
