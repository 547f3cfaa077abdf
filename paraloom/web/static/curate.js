// Keeping and dropping candidates, one at a time.

import { element, make, root, screenChanged } from "../../static/page.js";
import { jsonIn, request } from "./requests.js";

const RETRY_MS = 3000;

const sides = [...document.querySelectorAll(".side")];
// The first is on the screen: {drawn, pair}, as it was drawn and as the owner has changed it. Never changed in place.
let candidates = [];
const steps = []; // for Undo: {before, stored}, the candidates before the step and what the server said of it
let later = []; // the rest of the latest draw, which joins the candidates after the next step
let draws = 0;
let queued = null;
let busy = false;
let mending = 0;
let retry = null;

async function ask(path, sent) {
  const headers = { "Content-Type": "application/json", "X-Form-Token": element("candidate").dataset.token };
  const { body } = await request(`${root}owner/api/${path}`, sent && { method: "POST", headers, body: JSON.stringify(sent) });
  const reply = await jsonIn(body);
  if (reply.counts) {
    queued = reply.counts.queued;
    element("queued").textContent = queued.toLocaleString("en");
    document.querySelector("#tabs span").textContent = reply.counts.dropped.toLocaleString("en");
  }
  if (reply.error) throw Object.assign(new Error(reply.error), reply);
  return reply;
}

async function work(job) {
  if (busy) return;
  busy = true;
  let notice = [];
  try {
    await job();
  } catch (error) {
    notice = noticeOf(error);
    if (error.outdated) candidates = []; // the others that were drawn with it may be too
  }
  if (candidates.length === 0) notice = [...notice, ...await drawCandidates()];
  else candidates = [...candidates, ...later.splice(0)];
  element("notice").replaceChildren(...notice);
  busy = false;
  show();
}

function noticeOf({ message, pair }) {
  if (!pair) return [message];
  const link = Object.assign(make("a", "", "Decide on it in Adjudicate."), { href: `${root}owner/adjudicate?pair=${pair}` });
  return [`${message} `, link];
}

// Gives what there is to tell. While it cannot draw, as during a pairing run, it keeps trying.
async function drawCandidates() {
  clearTimeout(retry);
  if (!retry) element("notice").textContent = "Drawing candidates…";
  retry = null;
  show();
  try {
    later = [];
    draws += 1;
    const { pairs } = await ask("candidates?first");
    candidates = pairs.map(asDrawn);
    if (pairs.length) drawRest(pairs, draws).catch(() => {}); // without it, the next draw only comes sooner
    element("empty").hidden = candidates.length > 0;
    return [];
  } catch (error) {
    retry = setTimeout(() => candidates.length || work(() => {}), RETRY_MS);
    return [` ${error.message} This page goes on by itself.`];
  }
}

const asDrawn = (pair) => ({ drawn: pair, pair });

async function drawRest(first, draw) {
  const shown = new Set(first.flat().map((side) => side.id));
  const { pairs } = await ask("candidates");
  if (draw === draws) later = pairs.filter((pair) => !pair.some((side) => shown.has(side.id))).map(asDrawn);
}

function step(after, stored) {
  steps.push({ before: candidates, stored });
  candidates = after;
}

function change(side, sentence) {
  const [{ drawn, pair }, ...others] = candidates;
  step([{ drawn, pair: pair.map((own, index) => (index === side ? sentence : own)) }, ...others]);
  element("notice").textContent = "";
  show();
}

const identify = (pair) => ({ ids: pair.map((side) => side.id), versions: pair.map((side) => side.version) });

function marked(sentence, other) {
  const theirs = new Set(other.tokens.map(([, word]) => word));
  return sentence.tokens.map(([token, word]) => (word && theirs.has(word) ? make("mark", "", token) : token));
}

function show() {
  const pair = candidates[0]?.pair;
  element("candidate").hidden = element("keep").disabled = element("drop").disabled = !pair;
  element("undo").disabled = steps.length === 0;
  if (pair) element("empty").hidden = true;
  pair?.forEach((sentence, side) => {
    sides[side].querySelector(".sentence").replaceChildren(...marked(sentence, pair[1 - side]));
    const source = [sentence.outlet, sentence.date, sentence.isMended && "mended"];
    sides[side].querySelector(".source").textContent = source.filter(Boolean).join(" · ");
  });
  screenChanged();
}

element("keep").onclick = () => work(async () => {
  const [{ pair }, ...others] = candidates;
  const expected = queued + 1;
  const sent = { ...identify(pair), texts: pair.map((side) => side.text) };
  const { id } = await ask("keep", sent);
  const free = others.filter(({ drawn }) => !drawn.some((side) => sent.ids.includes(side.id)));
  // Draw anew if something else has filled the queue, or if mending may have used up a neighbour.
  step(queued === expected && !pair.some((side) => side.isMended) ? free : [], { id });
});

element("drop").onclick = () => work(async () => {
  const [{ drawn, pair }, ...others] = candidates;
  const sent = identify(pair);
  const { key } = await ask("drop", sent);
  // After Replace, the pair as it was drawn has not been judged, so it comes back.
  const left = [{ drawn, pair: drawn }, ...others];
  step(left.filter((each) => !each.drawn.every((side) => sent.ids.includes(side.id))), { key });
});

element("undo").onclick = () => work(async () => {
  const { before, stored } = steps.at(-1);
  try {
    if (stored) await ask("undo", stored);
  } catch (error) {
    if (error.outdated) forgetLastPair();
    throw error;
  }
  steps.pop();
  candidates = before;
});

// Its step can never be undone, and must not stand in the way of earlier ones.
function forgetLastPair() {
  const { drawn } = steps.pop().before[0];
  while (steps.at(-1)?.before[0].drawn === drawn) steps.pop();
  for (const earlier of steps) earlier.before = earlier.before.filter((other) => other.drawn !== drawn);
}

sides.forEach((box, side) => {
  box.querySelector("[data-replace]").onclick = () => work(async () => {
    const { pair } = candidates[0];
    const others = (await ask(`partners/${pair[1 - side].id}`)).sentences.filter(({ id }) => id !== pair[side].id);
    if (others.length === 0) throw new Error("The related articles have no other free sentence.");
    element("partner-list").replaceChildren(...others.map((other) => {
      const button = make("button", "listed", ...marked(other, pair[1 - side]));
      button.onclick = () => { element("partners").close(); change(side, other); };
      return button;
    }));
    element("partners").showModal();
  });

  box.querySelector("[data-mend]").onclick = () => {
    if (busy) return;
    const { text, around } = candidates[0].pair[side];
    const field = element("mend-form").elements.text;
    mending = side;
    field.value = text;
    offerJoin("join-before", around.before.at(-1), (more) => { field.value = `${more} ${field.value}`; });
    offerJoin("join-after", around.after[0], (more) => { field.value = `${field.value} ${more}`; });
    element("mending").showModal();
  };
});

function offerJoin(id, text, join) {
  const button = element(id);
  button.hidden = !text;
  button.querySelector("bdi").textContent = text;
  button.onclick = () => { join(text); button.hidden = true; };
}

element("mend-form").onsubmit = (event) => {
  const { pair } = candidates[0];
  const text = event.target.elements.text.value;
  const known = new Map(pair[mending].tokens);
  const tokens = text.split(/([^\p{L}\p{M}\p{N}'’]+)/u).map((token) => [token, known.get(token)]);
  if (text !== pair[mending].text) change(mending, { ...pair[mending], text, tokens, isMended: true });
};

work(() => {});
