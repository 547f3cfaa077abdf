// The writing screen. It moves on at once; a text that the server refuses comes back, with the reason.

import { keepPage } from "./device.js";
import { sendUnsent } from "./outbox.js";
import { element, make, root, say, screenChanged, setEntries, setText } from "./page.js";
import { Rewrites } from "./rewrites.js";

const RENEW_MS = 30000;

const field = element("text");
const rewrites = new Rewrites({ onReply, onChange: update });
const { outbox } = rewrites;

let shown = null; // the task
let problem = null; // the page's own objection to the text
let message = "";
let hasHeard = false;
let hasTyped = false; // since the leases were renewed
let reloadsOffline = Boolean(navigator.serviceWorker?.controller);

// The server folds more, by the corpus's language, and has the last word.
const wording = (text) => text.normalize("NFKC").toLocaleLowerCase(field.lang).replace(/[\p{P}\p{Z}\p{C}]/gu, "");

function onReply(reply) {
  hasHeard = true;
  if (reply.receipt.outcome === "unknown") message = reply.error;
  if (reply.practice && outbox.waiting.length === 0) location.assign(root);
}

function update() {
  const due = rewrites.due();
  const same = due.find(({ id }) => id === shown?.id);
  // Nothing takes the place of a task that the writer has begun.
  const stays = same && (same.refusal || rewrites.draftOf(same) !== undefined || !due[0].refusal);
  const next = stays ? same : due[0] ?? null;
  if (shown && next?.id !== shown.id) screenChanged({ unasked: true });
  show(next);
}

function show(task) {
  const isNew = task?.id !== shown?.id;
  shown = task;
  if (isNew) problem = null;
  if (task) drawTask(task);
  const isOffline = outbox.trouble === "";
  const waiting = outbox.waiting;
  let section = rewrites.server?.waiting ? "waiting" : "finished";
  if (isOffline && !(hasHeard && section === "finished" && waiting.length === 0)) section = "out-of-tasks";
  else if (!hasHeard || waiting.length > 0) section = "loading";
  for (const each of element("desk").querySelectorAll("section")) each.hidden = each.id !== (task ? "task" : section);
  setText("count", say("write_count", { done: rewrites.written() }));
  const lines = [
    outbox.trouble === null ? message : outbox.trouble || say("offline"),
    outbox.trouble !== null && waiting.length > 0 && say("unsent", { number: waiting.length }),
    isOffline && !reloadsOffline && say("keep_open"),
    outbox.hasNewGuidelines && say("guidelines_changed"),
  ];
  setText("notice", lines.filter(Boolean).join(" "));
  if (task && isNew) {
    field.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function drawTask(task) {
  element("task").dataset.kind = task.kind;
  setText("instruction", say(`write_${task.kind}`));
  setText("hint", say(`write_${task.kind}_hint`));
  setText("sentence", task.sentence);
  const text = rewrites.draftOf(task) ?? (task.refusal ? task.kept ?? task.text : null) ?? "";
  if (field.value !== text) field.value = text;
  const refusal = task.given ? "given" : problem ?? task.refusal;
  setText("refusal", refusal ? say(`write_${refusal}`) : "");
  setText("standing-text", task.text ?? "");
  const isWritten = task.text !== null;
  field.readOnly = task.given;
  element("standing").hidden = !isWritten;
  element("send").hidden = task.given;
  element("withdraw").hidden = !isWritten || task.given;
  element("copy").hidden = task.kind === "same" || isWritten || text !== "";
  element("skip").hidden = isWritten;
  element("leave").hidden = !isWritten;
}

function give(method, route, body, changes, said = "") {
  rewrites.give(shown, method, route, body, changes);
  shown = null;
  message = said;
  update();
}

function send() {
  const text = field.value.replace(/\s+/g, " ").trim();
  problem = null;
  if (!/[\p{L}\p{N}]/u.test(text)) problem = "empty";
  else if (wording(text) === wording(shown.sentence)) problem = "copy";
  if (!problem) return give("PUT", "rewrites", { text }, { state: "written", text, kept: shown.text });
  field.focus();
  return update();
}

function skip() {
  const text = field.value.trim();
  const state = shown.state === "open" ? "skipped" : shown.state;
  give("PUT", "rewrite-skips", { text }, { state, kept: text && text !== shown.text ? text : shown.kept });
}

function withdraw() {
  give("DELETE", "rewrites", undefined, { state: "withdrawn", text: null, kept: shown.text }, say("write_withdrawn"));
}

function type(text) {
  rewrites.keepDraft(shown, text);
  problem = null;
  message = "";
  hasTyped = true;
  update();
}

function entry(task) {
  const inCorpusLanguage = (tag, text) => Object.assign(make(tag, "", text), { lang: field.lang, dir: field.dir });
  const state = task.text === null ? say("history_skipped") : say(task.given ? "write_fixed" : "write_free");
  const parts = [make("span", "faint", `${say(`write_${task.kind}`)} · ${state}`), inCorpusLanguage("span", task.sentence)];
  if (task.text !== null) parts.push(make("b", "", inCorpusLanguage("span", task.text)));
  if (task.kept) parts.push(make("span", "faint", say("write_kept"), " ", inCorpusLanguage("bdi", task.kept)));
  if (task.given) return make("p", "card", ...parts);
  const button = make("button", "listed", ...parts);
  button.onclick = () => {
    element("own-dialog").close();
    rewrites.keepDraft(task, rewrites.draftOf(task) ?? task.text ?? task.kept ?? "");
    message = "";
    show(task);
  };
  return button;
}

// Until the server has answered, the list is made of the latest ones, which the device has.
async function showOwn() {
  function draw(tasks) {
    const entries = tasks.filter(({ state }) => state !== "open").map(entry);
    setEntries(element("own-list"), entries);
    setText("own-note", say(entries.length > 0 ? "write_own_hint" : "write_own_empty"));
  }
  element("own-list").replaceChildren();
  draw(rewrites.tasks());
  element("own-dialog").showModal();
  const wasSending = outbox.waiting.length > 0;
  const reply = await outbox.request("rewrites?all").catch(() => ({}));
  if (reply.tasks) draw(rewrites.tasks(wasSending ? [...rewrites.server?.tasks ?? [], ...reply.tasks] : reply.tasks));
}

element("send").onclick = send;
element("skip").onclick = skip;
element("leave").onclick = skip;
element("withdraw").onclick = withdraw;
element("own").onclick = showOwn;
element("copy").onclick = () => { type(shown.sentence); field.focus(); };
field.addEventListener("input", () => type(field.value));
field.addEventListener("keydown", (event) => {
  // Enter also ends a word in an input method for Chinese or Japanese, which Safari reports only by this code.
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  if (!shown.given) element("send").click();
});

document.addEventListener("close", update, true);
document.addEventListener("visibilitychange", () => document.hidden || outbox.refresh("active"));
addEventListener("storage", (event) => {
  if (event.key?.startsWith(rewrites.key) && !event.key.endsWith("-stamps")) update();
});
addEventListener("beforeunload", (event) => {
  if (outbox.unstored.length + rewrites.unstored.size > 0 || (outbox.trouble === "" && !reloadsOffline)) event.preventDefault();
});
setInterval(() => {
  if (!document.hidden && (hasTyped || !shown)) outbox.refresh("active");
  else outbox.send(); // what a closed tab has left
  hasTyped = false;
}, RENEW_MS);

outbox.refresh("active");
sendUnsent(rewrites.key);
update();
keepPage(root, "write").then(() => { reloadsOffline = true; }, () => {});
