// Answers stay on the device, in order, until the server has them. Closing the tab loses nothing.

import { root } from "./page.js";

const AHEAD = 4; // pairs fetched beyond the one on the screen
const RETRY_MS = 2000;
const REQUEST_MS = 20000;

function stored(action) {
  try { return action(localStorage); } catch { return undefined; } // storage can be switched off
}

// An id that is more than a plain word goes in the query, where no proxy rewrites it.
export const pathTo = (route, id) => (/^[\w-]+$/.test(id) ? `${route}/${id}?` : `${route}/-?id=${encodeURIComponent(id)}&`);

export class Outbox {
  trouble = null; // the server's message; empty if it did not answer
  #sending = false;
  #wantsPairs = true;
  #resume = () => {};
  #last = 0;

  // `onReply` gets each reply that names the next pairs, and whether it only answers a request for them.
  // `onChange` hears of everything else.
  constructor(key, rater, onReply, onChange) {
    Object.assign(this, { prefix: `${key}:`, rater, onReply, onChange });
    this.waiting = (stored(Object.keys) ?? []).filter((name) => name.startsWith(this.prefix)).sort()
      .map((name) => JSON.parse(localStorage.getItem(name))).filter(Boolean);
    this.#last = this.waiting.at(-1)?.number ?? 0;
    addEventListener("online", () => this.#resume());
  }

  add(method, route, id, body) {
    this.#last = Math.max(this.#last + 1, Date.now());
    const answer = { number: this.#last, method, route, id, body, isStored: true };
    answer.isStored = stored((storage) => !storage.setItem(this.prefix + answer.number, JSON.stringify(answer)));
    this.waiting.push(answer);
    this.send();
  }

  // Whether the server has yet to hear that this pair is done with.
  holdsAnswerTo(id) {
    return this.waiting.findLast((answer) => answer.id === id)?.method === "PUT";
  }

  askForPairs() {
    this.#wantsPairs = true;
    this.send();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.waiting.length > 0 || this.#wantsPairs) {
      // Another tab may have sent some, and they may have been revised there since.
      this.waiting = this.waiting.filter((each) => !each.isStored || localStorage.getItem(this.prefix + each.number));
      const answer = this.waiting[0];
      const reply = await this.#deliver(answer);
      if (reply) {
        if (answer) this.waiting.shift();
        if (answer) stored((storage) => storage.removeItem(this.prefix + answer.number));
        this.#wantsPairs = !("pair" in reply);
        if ("pair" in reply) this.onReply(reply, !answer && this.waiting.length === 0);
      }
      this.onChange();
      if (!reply) await new Promise((resume) => { this.#resume = resume; setTimeout(resume, RETRY_MS); });
    }
    this.#sending = false;
  }

  async request(path, method = "GET", body = undefined) {
    const headers = { "Content-Type": "application/json", "X-Rater": this.rater };
    const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout?.(REQUEST_MS) };
    const response = await fetch(`${root}api/${path}`, options);
    return { status: response.status, reply: await response.json() };
  }

  async #deliver(answer) {
    const path = answer ? pathTo(answer.route, answer.id) : "next?";
    try {
      const { status, reply } = await this.request(`${path}ahead=${AHEAD}`, answer?.method, answer?.body);
      // What the server finds malformed would hold up all that waits behind it.
      const isSettled = "pair" in reply || (answer && status === 400);
      this.trouble = isSettled ? null : reply.error ?? "";
      return isSettled && reply;
    } catch {
      this.trouble = "";
      return null;
    }
  }
}
