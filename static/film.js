// A picture that is fetched again and again while something moves, and once for each change.

import { fileUrl } from "./api.js";
import { showPicture } from "./dom.js";

export class Film {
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
        const rest = new Promise((resolve) => setTimeout(resolve, this.#frameMs));
        const { path, key } = this.#wanted;
        showPicture(this.#image, await fileUrl(path));
        this.#image.dataset.path = path;
        this.#shownKey = key;
        await rest;
      }
    } catch {
      this.#shownKey = undefined; // The next `show` tries again.
    } finally {
      this.#filming = false;
    }
  }
}
