// The rating screen. It moves on at once, from pairs fetched ahead, while the outbox talks to the server.
// What it shows is the server's last word, and on top of that the answers that are still unsent.

import { keepPage, recall, remember } from "./device.js";
import { showContext, showFlagForm, showHistory } from "./dialogs.js";
import { Outbox, sendUnsent } from "./outbox.js";
import { element, fit, onPress, root, say, screenChanged, setText, storageKey } from "./page.js";
import { Questions, labelsOf } from "./questions.js";

const SLOW_MS = 1500;
const FIRST_REPLY_MS = 4000;
const UNANSWERED = { score: null, reason: null, comment: "" };

const desk = element("desk").dataset;
const buttons = [...document.querySelectorAll("[data-score]")];
const outbox = new Outbox(storageKey, { shownId: () => shown?.pair.id ?? "", onReply, onChange: update });
const questions = new Questions(`${storageKey}-draft`, desk.scheme, { onDone: rate, onStep: refit });
const isCurrent = (state) => (state?.scheme ?? desk.scheme) === desk.scheme; // the scale and questions of this page
const saved = [recall(`${storageKey}-state`)].find(isCurrent);
const steps = []; // what Undo can take back

let server = null; // {at, scheme, pairs, done, share, most, pollSeconds, idleReason}
let shown = null; // {pair, standing, since, version, isRevisit, isCrossed, isGone, isFitted}
let message = recall(`${storageKey}-message`) ?? "";
let crossings = []; // {pair, standing, others, version}: answers from two devices, between which the rater chooses
let waitingSince = Infinity;
let reloadsOffline = false;
let pollTimer;

const isAnswered = ({ score, reason }) => score !== null || reason !== null;
const isFlagged = ({ reason }) => reason !== null && reason !== "skip";
// An answer that an earlier Paraloom left has no `after`.
const endsPair = ({ after, method }) => (after ? isAnswered(after) : method === "PUT");
const scoreOf = (button) => Number(button.dataset.score);
const inText = (score) => `${score ?? "–"}`.replace("-", "\u200e-");
const gainOf = (before, after) => Number(after.score !== null) - Number(before.score !== null);

function onReply(reply, { id, answer, isIdle }) {
  const { workload, receipt } = reply;
  // Under another scheme the sentences may be in another order, so its texts wait for the reload.
  const texts = isCurrent(reply) ? [...(server ?? saved)?.pairs ?? [], ...reply.pairs] : [];
  const known = new Map(texts.map((pair) => [pair.id, pair]));
  const pairs = reply.queue.map((each) => known.get(each)).filter(Boolean);
  server = { ...server, at: Date.now(), scheme: reply.scheme, pairs, done: reply.done, idleReason: isIdle ? null : reply.idle_reason };
  if (workload) {
    const most = workload.left === null ? null : reply.done + workload.left;
    Object.assign(server, { share: workload.share, most, pollSeconds: workload.poll_seconds });
  }
  const waiting = outbox.waiting;
  const lacksText = reply.queue.some((each) => !known.has(each) && !waiting.some((unsent) => unsent.id === each));
  if (isCurrent(reply) && (lacksText || (isIdle && !shown))) outbox.refresh("active");
  if (receipt.outcome === "crossed") outbox.refresh("idle");
  if (isCurrent(reply)) crossings = (reply.crossings ?? crossings).filter(({ pair }) => !waiting.some((unsent) => unsent.id === pair.id));
  if (reply.idle_reason?.state === "practice") location.reload();

  const { before, after } = receipt;
  const lastStep = steps.at(-1); // Undo acts on no other, so nothing is promised of an earlier one
  const hasReplaced = answer?.route === "ratings" && answer.number === lastStep?.number && receipt.outcome === "stored";
  if (hasReplaced && ![null, after.score, answer.before.score].includes(before.score)) {
    lastStep.before = before;
    message = say("replaced", { score: inText(before.score) });
  }
  message = reply.error ?? message;

  if (shown && waiting.length === 0) {
    const isAboutIt = id === shown.pair.id;
    // A pair that is merely no longer leased stays until the rater does something: they may be reading it.
    shown.isGone ||= !shown.isRevisit && !isIdle && !reply.queue.includes(shown.pair.id);
    shown.isGone ||= isAboutIt && !answer && !isAnswered(shown.standing) && isAnswered(after);
    shown.isGone ||= shown.isCrossed && !crossingOf(shown.pair);
    if (isAboutIt) Object.assign(shown, { standing: after, version: receipt.version });
  }
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, 1000 * (server.pollSeconds ?? 1));
}

const crossingOf = ({ id }) => crossings.find(({ pair }) => pair.id === id);
const scoresOf = ({ standing, others }) => [standing, ...others.filter(({ kind }) => kind === "rating")];

// What the notice says of crossed answers: those to the pair on the screen, or else how many pairs have some.
function crossingNotice() {
  const crossing = shown && crossingOf(shown.pair);
  if (!crossing) return crossings.length > 0 && say("crossed_next", { number: crossings.length });
  const scored = scoresOf(crossing);
  const withChoices = ({ score, choices }) => (choices ? `${inText(score)} (${labelsOf(choices).join(", ")})` : inText(score));
  if (scored.length > 1) return say("crossed_scores", { answers: scored.map(withChoices).join(" / ") });
  const flags = [crossing.standing, ...crossing.others].map((each) => (isFlagged(each) ? `${say(`flag_${each.reason}`)} ${each.comment}`.trim() : "–"));
  return say("crossed_flags", { answers: flags.join(" / ") });
}

// An untouched page must not renew its leases for ever, but one with no pair takes the first that is free.
function poll() {
  if (!document.hidden) outbox.refresh(shown ? "idle" : "active");
}

function useSaved() {
  if (server || !saved) return;
  const hasLapsed = Date.now() - saved.at > desk.offlineHours * 3600e3;
  server = { ...saved, pairs: hasLapsed ? [] : saved.pairs, idleReason: null };
}

// Brings the screen in line with the server's last word and the outbox.
function update() {
  if (outbox.trouble === "") useSaved();
  const waiting = outbox.waiting;
  const latest = new Map(waiting.map((answer) => [answer.id, answer]));
  const isDone = ({ id }) => latest.has(id) && endsPair(latest.get(id));
  if (server) {
    server.pairs = server.pairs.filter((pair) => !isDone(pair));
    remember(`${storageKey}-state`, server);
  }
  if (!isCurrent(server) && waiting.length === 0 && !questions.draft && !document.querySelector("dialog[open]")) {
    remember(`${storageKey}-message`, message);
    location.reload();
  }
  if (shown && !isAnswered(shown.standing) && isDone(shown.pair)) shown.isGone = true; // in another tab
  if (shown?.isGone && !document.querySelector("dialog[open]")) {
    server.pairs = server.pairs.filter(({ id }) => id !== shown.pair.id);
    message ||= say("moved_on");
    shown = null;
    questions.end();
    screenChanged({ unasked: true });
    if (server.pairs.length === 0) outbox.refresh("active");
  }
  if (!shown && crossings.length > 0) {
    const [{ pair, standing, version }] = crossings;
    screenChanged();
    show(pair, standing, true);
    Object.assign(shown, { version, isCrossed: true });
  }
  if (!shown && server?.pairs.length > 0) {
    if (!element("loading").hidden) screenChanged();
    show(server.pairs[0], UNANSWERED, false);
  }
  draw(waiting);
}

function show(pair, standing, isRevisit) {
  shown = { pair, standing, isRevisit, since: performance.now() };
  questions.resume(pair.id);
  element("sentence1").textContent = pair.sentence1;
  element("sentence2").textContent = pair.sentence2;
  element("pair").hidden = false;
  element("sentence1").parentElement.scrollTop = 0;
}

function sectionFor(waiting) {
  if (shown) return "pair";
  if (waiting.length > 0 || !server?.idleReason) return outbox.trouble === "" ? "out-of-pairs" : "loading";
  const { state, skipped } = server.idleReason;
  return state === "finished" && server.done + skipped === 0 ? "empty" : state;
}

function draw(waiting) {
  const section = sectionFor(waiting);
  for (const each of element("desk").querySelectorAll("section")) each.hidden = each.id !== section;
  for (const id of ["skip", "flag", "context"]) element(id).disabled = !shown;
  element("undo").disabled = steps.length === 0 && !questions.draft;
  const marked = shown ? [shown.standing, ...crossingOf(shown.pair)?.others ?? []] : [];
  for (const button of buttons) button.classList.toggle("chosen", marked.some(({ score }) => score === scoreOf(button)));
  questions.draw();
  element("skipped").hidden = !server?.idleReason?.skipped;
  if (section === "waiting") setText("look-again", say("look_again", { time: timeIn(server.idleReason.look_in_seconds) }));
  if (server?.share !== undefined) drawProgress(section, doneWith(waiting));

  const isStuck = outbox.trouble !== null;
  if (waiting.length === 0) waitingSince = Infinity;
  else waitingSince = Math.min(waitingSince, performance.now());
  const isLate = waiting.length > 0 && (isStuck || performance.now() - waitingSince >= SLOW_MS);
  const lines = [
    isStuck ? outbox.trouble || say("offline") : message,
    isLate && say("unsent", { number: waiting.length }),
    outbox.trouble === "" && !reloadsOffline && say("keep_open"),
    crossingNotice(),
    outbox.hasNewGuidelines && say("guidelines_changed"),
  ];
  setText("notice", lines.filter(Boolean).join(" "));
  if (shown && !shown.isFitted) fit(element("sentence1").parentElement);
  if (shown) shown.isFitted = true;
}

function refit() {
  shown.isFitted = false;
  update();
}

function doneWith(waiting) {
  return waiting.reduce((done, { before, after }) => done + (after ? gainOf(before, after) : 0), server.done);
}

function drawProgress(section, done) {
  const most = server.most === null ? Infinity : Math.max(server.most, done + server.pairs.length);
  const share = Math.min(server.share, most);
  const hasEnded = ["finished", "empty", "later", "waiting", "write"].includes(section);
  let [text, whole] = [say("count_done", { done }), most];
  if (!hasEnded && done < share) [text, whole] = [say("count", { done, share }), share];
  else if (!hasEnded && done < most && most < Infinity) text = say("count_more", { done, more: most - done });
  setText("count", text);
  element("progress").value = done / Math.max(whole, 1);
  element("progress").classList.toggle("unknown", ["later", "write"].includes(section) || whole === Infinity);
}

function timeIn(seconds) {
  const time = new Date(Math.ceil((Date.now() / 1000 + seconds) / 60) * 60000);
  const dateStyle = time.toDateString() === new Date().toDateString() ? undefined : "medium";
  return time.toLocaleString(undefined, { dateStyle, timeStyle: "short" });
}

// `after` is what the page expects the rater's answers about the pair to add up to.
function give(method, route, body, after) {
  const { pair, standing: before, version } = shown;
  crossings = crossings.filter((crossing) => crossing.pair.id !== pair.id);
  steps.push(outbox.add({ method, route, id: pair.id, body, pair, before, after }, version));
  const endsShare = gainOf(before, after) > 0 && doneWith(outbox.waiting) === server.share;
  message = endsShare && (server.most ?? Infinity) > server.share ? say("share_done") : "";
  shown = null;
  questions.end();
  if (method === "DELETE") revisit(pair, after, say("flag_withdrawn"));
  else update();
  setTimeout(update, SLOW_MS + 50);
}

function rate(score, choices) {
  const seconds = Math.round(performance.now() - shown.since) / 1000;
  const after = { ...isFlagged(shown.standing) ? shown.standing : UNANSWERED, score, choices };
  give("PUT", "ratings", { score, choices, seconds, scheme: desk.scheme }, after);
}

// On a pair whose answers crossed, it confirms the one that stands.
function skip() {
  const { score, choices, reason, comment } = shown.standing;
  const crossing = crossingOf(shown.pair);
  if (crossing && scoresOf(crossing).length === 1) return flag(isFlagged(shown.standing) && { reason, comment });
  if (crossing && score !== null) return rate(score, choices);
  return give("PUT", "skips", {}, isAnswered(shown.standing) ? shown.standing : { ...UNANSWERED, reason: "skip" });
}

function flag(form) {
  const { score, choices } = shown.standing;
  if (form) give("PUT", "flags", form, { score, choices, ...form });
  else give("DELETE", "flags", undefined, { ...UNANSWERED, score, choices });
}

function undo() {
  const { id, device, version, pair, before, after } = steps.pop();
  outbox.add({ method: "DELETE", route: "answers", id, device, version, pair, before: after, after: before });
  revisit(pair, before, say("undone"));
}

// The pair on the screen, if it is still to be rated, comes back after this one.
function revisit(pair, standing, text) {
  if (!isAnswered(standing)) server.pairs = [pair, ...server.pairs.filter(({ id }) => id !== pair.id)];
  message = text;
  show(pair, standing, true);
  update();
}

for (const button of buttons) {
  onPress(button, () => shown && questions.begin(shown.pair.id, scoreOf(button), shown.standing.choices));
}
onPress(element("skip"), () => (questions.draft ? questions.next() : skip()));
onPress(element("undo"), () => (questions.draft ? questions.back() : undo()));
onPress(element("flag"), () => showFlagForm(isFlagged(shown.standing) && shown.standing, flag));
onPress(element("context"), () => showContext(shown.pair, outbox));
onPress(element("history"), () => showHistory(steps, outbox, ({ pair, ...standing }) => {
  if (server) revisit(pair, standing, say(isFlagged(standing) ? "revising_flagged" : "revising"));
}));

document.addEventListener("close", update, true);
document.addEventListener("visibilitychange", () => document.hidden || outbox.refresh("active"));
addEventListener("focus", poll);
addEventListener("storage", (event) => {
  if (!event.key?.startsWith(outbox.prefix)) return;
  if (!event.newValue) poll(); // another tab has sent an answer
  update();
});
addEventListener("beforeunload", (event) => {
  if (outbox.unstored.length > 0 || (outbox.trouble === "" && !reloadsOffline)) event.preventDefault();
});

if (message) remember(`${storageKey}-message`, "");
outbox.refresh("active");
sendUnsent(storageKey, `${storageKey}-writing`);
update();
setTimeout(() => { if (!outbox.trouble) useSaved(); update(); }, FIRST_REPLY_MS);
reloadsOffline = Boolean(navigator.serviceWorker?.controller);
keepPage(root).then(() => { reloadsOffline = true; }, () => {});
