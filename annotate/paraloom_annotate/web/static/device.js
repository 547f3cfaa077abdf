// What the device keeps for a rater.

// Storage can be full, or switched off.
export function stored(action) {
  try { return action(localStorage); } catch { return undefined; }
}
export const recall = (key) => stored((storage) => JSON.parse(storage.getItem(key)));
export const remember = (key, value) => stored((storage) => !storage.setItem(key, JSON.stringify(value))) ?? false;
export const keysFrom = (start) => (stored(Object.keys) ?? []).filter((key) => key.startsWith(start));

// Tells the server what is known of an answer's place in time: which device gave it, after which others, and after
// which reply. The device's own clock may say anything, so it serves only to keep the numbers of two tabs apart.
export class Stamps {
  #own = { device: crypto.getRandomValues(new Uint32Array(2)).join("-"), number: 0, earliest: 0 };

  constructor(key) {
    this.key = key;
  }

  get device() {
    return this.#change({}).device;
  }

  next(after) {
    return this.#change({ number: Math.max(Date.now() * 1000, this.#change({}).number + 1, after + 1) });
  }

  hear(serverTime) {
    this.#change({ earliest: serverTime });
  }

  #change(changes) {
    const shared = recall(this.key);
    this.#own = { ...shared?.number < this.#own.number ? this.#own : shared ?? this.#own, ...changes };
    remember(this.key, this.#own);
    return this.#own;
  }
}

// Lets the page load with no connection. Browsers allow that only on HTTPS and localhost.
export async function keepPage(root, page = "") {
  const files = [...document.querySelectorAll("script[src], link[href]")].map((each) => each.src || each.href);
  const own = files.map((file) => `${root}static/${file.split("/").pop()}`);
  await Promise.all([
    navigator.serviceWorker.register(`${root}worker.js`),
    caches.open(root).then((cache) => cache.addAll([root + page, ...own])),
  ]);
}
