// A picture that is fetched again and again while something moves, and once for each change.

import { fileUrl } from "./api.js";
import { showPicture } from "./dom.js";

const RETRY_MS = 4000;
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Film {
  failure = ""; // Why the last picture did not come.
  #image;
  #frameMs;
  #wanted = null;
  #shownKey;
  #filming = false;

  constructor(image, frameMs) {
    this.#image = image;
    this.#frameMs = frameMs;
  }

  /** A new `key` means that the picture at `path` has changed. */
  show(path, key, moving) {
    this.#wanted = { path, key: JSON.stringify([path, key]), moving };
    if (!this.#filming) this.#film();
  }

  /** Keeps the last picture up, and fetches a new one at the next `show`. */
  pause() {
    this.#wanted = null;
    this.#shownKey = undefined;
  }

  /** One picture at a time, so that a slow link drops frames and Stop always has a connection. */
  async #film() {
    this.#filming = true;
    try {
      while (this.#wanted && (this.#wanted.moving || this.#shownKey !== this.#wanted.key)) {
        const rest = wait(this.#frameMs);
        const { path, key } = this.#wanted;
        showPicture(this.#image, await fileUrl(path));
        this.#image.dataset.path = path;
        this.#shownKey = key;
        this.failure = "";
        await rest;
      }
    } catch (error) {
      this.failure = error.message;
      showPicture(this.#image, null); // An old picture would pass for a live one.
      // A later `show` tries again, but not at once: each try restarts a missing camera's driver.
      this.#shownKey = undefined;
      await wait(RETRY_MS);
    } finally {
      this.#filming = false;
    }
  }
}
