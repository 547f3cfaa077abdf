// Answers stay on the device, in order, until the server has them. All tabs share them, and any may send them.

import { Stamps, keysFrom, recall, remember, stored } from "./device.js";
import { cookie, deliveryKey, guidelinesKey, isLocked, rater, root, storageKey } from "./page.js";

const RETRY_MS = 2000;
const REQUEST_MS = 20000;

// An id that is more than a plain word goes in the query, where no proxy rewrites it.
export const pathTo = (route, id) => (/^[\w-]+$/.test(id) ? `${route}/${id}?` : `${route}/-?id=${encodeURIComponent(id)}&`);

export class Outbox {
  trouble = null; // the server's message; empty if it did not answer
  unstored = []; // answers for which the device had no room
  #sending = false;
  #wish = null;
  #isStopped = false; // the rater has a consent text to read, or gets no more work
  #resume = () => {};
  #guidelines = null; // the key of the server's

  // `page` has shownId(), onReply(reply, request) and onChange(), and may have a route of its own to ask.
  constructor(key, page) {
    Object.assign(this, { prefix: `${key}:`, page, stamps: new Stamps(`${key}-stamps`) });
    addEventListener("online", () => this.#resume());
  }

  get waiting() {
    return [...keysFrom(this.prefix).map(recall).filter(Boolean), ...this.unstored].sort((a, b) => a.number - b.number);
  }

  get hasNewGuidelines() {
    return this.#guidelines !== null && this.#guidelines !== guidelinesKey();
  }

  // An answer has a method, route, id and body, and an undo also the device and version of the answer that it undoes.
  // `seen` is the latest revision of the server's that the rater had before them.
  add(answer, seen = 0) {
    const { device, number, earliest } = this.stamps.next(this.waiting.at(-1)?.number ?? 0);
    const added = { device, version: number, ...answer, number, earliest: Math.max(earliest, seen), rater, deliveryKey };
    if (!remember(this.prefix + number, added)) this.unstored.push(added);
    this.send();
    return added;
  }

  // An "active" page renews its leases and takes more; an "idle" one only looks.
  refresh(wish) {
    if (this.#wish !== "active") this.#wish = wish;
    this.send();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (this.waiting.length > 0 || this.#wish) {
        const [answer, next] = this.waiting;
        await (answer ? this.#deliver(answer, next ? "backlog" : "active") : this.#ask());
        this.page.onChange();
        const hasSentAllItCan = this.waiting.length === 0 || this.trouble !== null;
        if (this.#isStopped && hasSentAllItCan && !this.page.staysOpen && !isLocked()) return location.replace(root);
        if (this.trouble && this.page.givesUp) return;
        if (this.trouble !== null) await new Promise((resume) => { this.#resume = resume; setTimeout(resume, RETRY_MS); });
      }
    } finally {
      this.#sending = false;
    }
  }

  // An answer is sent for the rater who gave it, whoever is signed in now.
  async request(path, answer = {}) {
    const headers = { "Content-Type": "application/json", "X-Rater": answer.rater ?? rater };
    if (answer.deliveryKey) headers["X-Delivery-Key"] = answer.deliveryKey;
    const options = { method: answer.method, headers, body: JSON.stringify(answer.body), signal: AbortSignal.timeout?.(REQUEST_MS) };
    const response = await fetch(`${root}api/${path}`, options);
    const reply = { ...await response.json(), status: response.status };
    if (reply.time) this.stamps.hear(reply.time);
    this.#guidelines = reply.guidelines ?? this.#guidelines;
    return reply;
  }

  async #deliver(answer, mode) {
    // An answer that an earlier Paraloom left may lack any of these.
    const { device = this.stamps.device, version = answer.number, earliest = 0 } = answer;
    const query = new URLSearchParams({ device, version, earliest: Math.max(earliest, 0), page: mode });
    const reply = await this.#try(pathTo(answer.route, answer.id) + query, answer);
    if (reply.receipt || reply.status === 400) { // what is malformed would hold up all that waits behind it
      this.#forget(answer);
      if (reply.receipt && !reply.stopped) this.page.onReply(reply, { id: answer.id, answer });
    }
  }

  async #ask() {
    const [wish, id] = [this.#wish, this.page.shownId()];
    this.#wish = null;
    const reply = await this.#try(`${this.page.route ?? "next"}?page=${wish}&shown=${encodeURIComponent(id)}`);
    if (!reply.receipt) return this.refresh(wish);
    return reply.stopped || this.page.onReply(reply, { id, isIdle: wish === "idle" });
  }

  async #try(...request) {
    const reply = await this.request(...request).catch(() => ({}));
    this.#isStopped = Boolean(reply.stopped);
    this.trouble = reply.receipt ? null : reply.error ?? "";
    return reply;
  }

  #forget({ number }) {
    stored((storage) => storage.removeItem(this.prefix + number));
    this.unstored = this.unstored.filter((answer) => answer.number !== number);
  }
}

// Sends what waits in this browser's outboxes, also for people who have since left it. `except` are the page's own.
export function sendUnsent(...except) {
  for (const key of new Set(keysFrom(`${cookie}-`).filter((each) => each.includes(":")).map((each) => each.split(":")[0]))) {
    const isOwn = [storageKey, `${storageKey}-writing`].includes(key);
    const outbox = new Outbox(key, { staysOpen: true, givesUp: !isOwn, onReply() {}, onChange() {} });
    if (!except.includes(key) && (isOwn || outbox.waiting.every((answer) => answer.deliveryKey))) outbox.send();
  }
}
