// A writer's tasks as this device knows them: the server's last word, on top of that what is unsent, and the drafts.
// All three are shared by the tabs. The rating page loads this too, so that unsent rewrites need not wait.

import { keysFrom, recall, remember, stored } from "./device.js";
import { Outbox } from "./outbox.js";
import { storageKey } from "./page.js";

const LONGEST_REPLY_US = 60e6; // a reply that seems older comes from a server whose clock was set back

export class Rewrites {
  #server = null;
  unstored = new Map(); // drafts for which the device had no room

  // `page` has onReply(reply, answer) and onChange().
  constructor(page) {
    this.key = `${storageKey}-writing`;
    const onReply = (reply, { answer }) => {
      const overtakenBy = (this.server?.time ?? 0) - reply.time;
      if (overtakenBy <= 0 || overtakenBy > LONGEST_REPLY_US) this.#keep(reply);
      // The server kept no such text, so the device must.
      const text = answer?.route === "rewrites" && answer.body?.text;
      if (text && reply.receipt.outcome === "unknown") this.keepDraft(answer.before, text);
      page.onReply(reply, answer);
    };
    this.outbox = new Outbox(this.key, { route: "rewrites", shownId: () => "", onReply, onChange: page.onChange });
  }

  get server() {
    return recall(`${this.key}-state`) ?? this.#server;
  }

  // What is unsent comes first, the latest first. `known` are the server's.
  tasks(known = this.server?.tasks ?? []) {
    const all = [...this.outbox.waiting.map(({ after }) => after).reverse(), ...known];
    const seen = new Set();
    return all.filter(({ id }) => !seen.has(id) && seen.add(id));
  }

  // What was begun, then what was refused, then what is new.
  due() {
    const tasks = this.tasks();
    const begun = this.#drafts().map(({ task }) => tasks.find(({ id }) => id === task.id) ?? task);
    return [...begun, ...tasks.filter(({ refusal }) => refusal), ...tasks.filter(({ state }) => state === "open")];
  }

  written() {
    const gain = ({ before, after }) => Number(after.text !== null) - Number(before.text !== null);
    return this.outbox.waiting.reduce((sum, answer) => sum + gain(answer), this.server?.written ?? 0);
  }

  // `changes` are what the page expects to become of the task.
  give(task, method, route, body, changes) {
    const after = { ...task, refusal: null, ...changes };
    this.outbox.add({ method, route, id: task.id, body, before: task, after }, task.version);
    this.dropDraft(task);
  }

  draftOf({ id }) {
    return this.#drafts().find(({ task }) => task.id === id)?.text;
  }

  keepDraft(task, text) {
    this.unstored.delete(task.id);
    if (!remember(`${this.key}-draft-${task.id}`, { task, text })) this.unstored.set(task.id, { task, text });
  }

  dropDraft({ id }) {
    this.unstored.delete(id);
    stored((storage) => storage.removeItem(`${this.key}-draft-${id}`));
  }

  #drafts() {
    return [...this.unstored.values(), ...keysFrom(`${this.key}-draft-`).sort().map(recall).filter(Boolean)];
  }

  #keep(reply) {
    this.#server = reply;
    if (!remember(`${this.key}-state`, reply)) stored((storage) => storage.removeItem(`${this.key}-state`));
  }
}

if (document.getElementById("to-writing")) {
  new Rewrites({ onReply() {}, onChange() {} }).outbox.send();
}
