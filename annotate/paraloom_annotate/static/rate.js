"use strict";

const RETRY_MS = 2000;
const POLL_MS = 5000;
const REQUEST_MS = 20000;
const DOUBLE_TAP_MS = 350;

const element = (id) => document.getElementById(id);
const desk = element("desk").dataset;
const buttons = [...document.querySelectorAll("[data-score]")];

// The link has set the cookie; its token need not stay in the address bar.
history.replaceState(null, "", desk.root);

let shown = null; // {pair, score}; it has a score if the rater has gone back to it
let busy = false;
let lastRatedAt = -Infinity;
let done = Number(desk.done);
let poll;
const rated = [];

// A rating stays on the device until the server has it, so closing the tab loses nothing.
const unsent = {
  prefix: `${desk.key}:`,
  keep(id, score) { this.use((storage) => storage.setItem(this.prefix + id, score)); },
  drop(id) { this.use((storage) => storage.removeItem(this.prefix + id)); },
  all() {
    const entries = this.use(Object.entries) ?? [];
    return entries.filter(([key]) => key.startsWith(this.prefix))
      .map(([key, score]) => [key.slice(this.prefix.length), Number(score)]);
  },
  use(action) {
    try { return action(localStorage); } catch { return undefined; } // storage can be switched off
  },
};

function tell(message) {
  element("notice").textContent = message;
}

async function ask(path, options, whileOffline) {
  const headers = { "Content-Type": "application/json", "X-Rater": desk.rater };
  for (;;) {
    try {
      const response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout?.(REQUEST_MS) });
      const answer = await response.json();
      if ("pair" in answer) return answer;
      tell(answer.error);
    } catch {
      tell(whileOffline);
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

async function send(id, score) {
  unsent.keep(id, score);
  const request = { method: "PUT", body: JSON.stringify({ score }) };
  const answer = await ask(`api/ratings/${encodeURIComponent(id)}`, request,
    "No connection. Your rating is kept on this device and will be sent when it returns.");
  unsent.drop(id);
  return answer;
}

async function work(job) {
  busy = true;
  clearTimeout(poll);
  element("desk").ariaBusy = "true";
  const answer = await job();
  element("desk").ariaBusy = "false";
  busy = false;
  tell(answer.error ?? "");
  show(answer.pair && { pair: answer.pair }, answer.waiting);
}

function show(item, waiting = false) {
  shown = item;
  element("pair").hidden = !item;
  element("waiting").hidden = Boolean(item) || !waiting;
  element("finished").hidden = Boolean(item) || waiting;
  element("back").disabled = rated.length === 0;
  const share = Math.max(Number(desk.share), done + (item && item.score === undefined ? 1 : 0));
  element("count").textContent = item ? `${done} of ${share} rated` : `${done} rated`;
  element("progress").value = item || waiting ? done / Math.max(share, 1) : 1;
  mark(item?.score);
  if (!item) {
    if (waiting) poll = setTimeout(() => work(nextPair), POLL_MS);
    return;
  }
  element("sentence1").textContent = item.pair.sentence1;
  element("sentence2").textContent = item.pair.sentence2;
  fit(element("sentence1").parentElement);
}

function fit(box) {
  box.scrollTop = 0;
  for (const size of ["normal", "small", "smaller"]) {
    box.dataset.size = size;
    if (box.scrollHeight <= box.clientHeight) return;
  }
}

function mark(score) {
  buttons.forEach((button, place) => button.classList.toggle("chosen", place === score));
}

function nextPair() {
  return ask("api/next", {}, "No connection. Trying again…");
}

function rate(score) {
  if (busy || !shown) return;
  const { pair, score: earlier } = shown;
  lastRatedAt = performance.now();
  mark(score);
  work(async () => {
    const answer = await send(pair.id, score);
    rated.push({ pair, score });
    if (earlier === undefined) done += 1;
    return answer;
  });
}

function goBack() {
  if (busy || rated.length === 0) return;
  clearTimeout(poll);
  show(rated.pop());
  tell(`You gave this pair ${shown.score}. Choose a score to go on.`);
}

for (const button of buttons) {
  button.addEventListener("click", (event) => {
    // The second half of a double click or tap would land on a pair that nobody has read.
    const maybeDouble = event.detail > 1 || event.pointerType === "touch";
    if (maybeDouble && performance.now() - lastRatedAt < DOUBLE_TAP_MS) return;
    if (event.detail > 0) button.blur(); // or Space would repeat this score
    rate(Number(button.dataset.score));
  });
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || element("guidelines").open) return;
  // The key's place counts too: Arabic and French keyboards put other characters there.
  const digit = /^[0-5]$/.test(event.key) ? event.key : event.code.match(/^Digit([0-5])$/)?.[1];
  if (digit !== undefined) rate(Number(digit));
  else if (event.key === "Backspace") goBack();
});

element("back").addEventListener("click", goBack);
element("help").addEventListener("click", () => element("guidelines").showModal());

work(async () => {
  for (const [id, score] of unsent.all()) {
    await send(id, score);
    done += 1;
  }
  return nextPair();
});
