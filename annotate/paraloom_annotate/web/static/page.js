// What every page does, and what the screens with scripts of their own share.

export const element = (id) => document.getElementById(id);
export const root = new URL(document.body.dataset.root, location.href).href;
export const { cookie, rater, deliveryKey } = document.body.dataset; // the project's, and whom this page is for
export const storageKey = `${cookie}-${rater}`;

export function make(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// A line of the screen's own words, with its {blanks} filled in.
const words = JSON.parse(element("desk")?.dataset.words ?? "{}");
export const say = (key, values = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text; // or a screen reader would repeat it
}

// Entries that are right already stay, as one may have the focus or be under a finger.
export function setEntries(list, entries) {
  let same = 0;
  while (entries[same]?.isEqualNode(list.children[same])) same += 1;
  while (list.children[same]) list.lastChild.remove();
  list.append(...entries.slice(same));
}

export function onPress(button, action) {
  button.addEventListener("click", (event) => {
    if (event.detail > 0) button.blur(); // or Space would press it again
    action();
  });
}

// Tells guard.js that something new is on the screen, later than the press that asked for it or with no press at all.
export function screenChanged({ unasked = false } = {}) {
  dispatchEvent(new CustomEvent("screenchange", { detail: { unasked } }));
}

export function fit(box) {
  for (const size of ["normal", "small", "smaller"]) {
    box.dataset.size = size;
    if (box.scrollHeight <= box.clientHeight) break;
  }
  cueMore(box);
}

// Says so when the second sentence, or its end, lies below the edge.
function cueMore(box) {
  const [edge, second] = [box.getBoundingClientRect().bottom, box.children[1].getBoundingClientRect()];
  if (second.bottom < edge + 8) box.dataset.below = "";
  else box.dataset.below = second.top > edge - 60 ? "second" : "more";
}

// People share browsers. A page locks itself once its rater has signed out, or another has signed in.
const LOCK_CHECK_MS = 1000;
const signedIn = () => document.cookie.match(`(?:^| )${cookie}-rater=(\\w+)`)?.[1];
const [, openedFor, tokenInAddress] = location.hash.match(/^#for-(\w+)(?:-(\w+))?$/) ?? [];
export const isLocked = () => Boolean(rater) && [signedIn(), openedFor].some((each) => each && each !== rater);

function followLock() {
  const locked = isLocked();
  if (locked === !element("locked").hidden) return locked;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  for (const part of document.querySelectorAll("body > :is(header, main)")) part.hidden = locked;
  element("locked").hidden = !locked;
  return locked;
}

// A chat app's "Open in browser" passes on the address but no cookie, so on a phone the address keeps the link.
function addressOfRater(token) {
  if (!matchMedia("(pointer: coarse)").matches) return `#for-${rater}`;
  try {
    if (token) sessionStorage.setItem(storageKey, token);
    token = sessionStorage.getItem(storageKey);
  } catch {
    // Storage can be switched off. Only this page then has the link.
  }
  return token ? `#for-${rater}-${token}` : `#for-${rater}`;
}

// The link has set the cookie, so its token need not stay in the address bar or the history.
const tokenInPath = location.pathname.match(/\/r\/(\w+)$/)?.[1];
if (tokenInPath && !document.querySelector("main.message:not(#locked)")) {
  for (const form of document.querySelectorAll("form[action]")) {
    form.setAttribute("action", new URL(form.getAttribute("action"), location.href));
  }
  for (const link of document.querySelectorAll("a[href], link[rel=icon]")) link.setAttribute("href", link.href);
  history.replaceState(null, "", root + document.body.dataset.home);
}

const ownLink = element("own-link");
if (ownLink) ownLink.value = `${root}r/${ownLink.dataset.token}`;
ownLink?.addEventListener("focus", () => ownLink.select());

if (rater) {
  if (!followLock()) history.replaceState(null, "", addressOfRater(tokenInPath ?? ownLink?.dataset.token ?? tokenInAddress));
  setInterval(followLock, LOCK_CHECK_MS);
  addEventListener("click", (event) => {
    if (!followLock()) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, true);
} else if (tokenInAddress && !signedIn()) { // where someone has signed out, the history must not let the next one in
  location.replace(`${root}r/${tokenInAddress}?ask`);
}

export const guidelinesKey = () => element("guidelines-text")?.dataset.key;

// With no connection, the guidelines stay as the page has them.
async function renewGuidelines() {
  const reply = await fetch(`${root}api/guidelines`, { headers: { "X-Rater": rater } });
  const { key, html } = await reply.json();
  if (!reply.ok || key === guidelinesKey()) return;
  element("guidelines-text").dataset.key = key;
  element("guidelines-text").innerHTML = html;
}
document.querySelector("[data-opens=guidelines]")?.addEventListener("click", () => renewGuidelines().catch(() => {}));

for (const input of document.getElementsByName("base_url")) input.value = root;
for (const box of document.querySelectorAll(".sentences")) {
  fit(box);
  box.addEventListener("scroll", () => cueMore(box));
  new ResizeObserver(() => cueMore(box)).observe(box);
}
for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => element(button.dataset.opens).showModal());
}

const NEXT_DIGIT_MS = 1000;
let typed = ""; // the start of a score such as -1 or 10
let typingTimer;

const onScreen = (selector) => [...document.querySelectorAll(selector)].filter((each) => !each.closest("[hidden]"));

function setTyped(text) {
  typed = text;
  clearTimeout(typingTimer);
  for (const button of document.querySelectorAll("[data-score]")) {
    button.classList.toggle("typed", text !== "" && button.dataset.score.startsWith(text));
  }
}

// Where 1 may be the start of 10, it waits for a second digit, Enter or a pause. False if no score has this key.
function typeScore(key) {
  const buttons = onScreen("[data-score]");
  const starting = (text) => buttons.filter((button) => button.dataset.score.startsWith(text));
  const exactly = (text) => buttons.find((button) => button.dataset.score === text);
  if (typed && ["Enter", "Backspace", "Escape"].includes(key)) {
    if (key === "Enter") exactly(typed)?.click();
    setTyped("");
    return true;
  }
  const text = [typed + key, key].find((each) => starting(each).length > 0);
  setTyped(text ?? "");
  if (!text) return false;
  if (exactly(text) && starting(text).length === 1) {
    setTyped("");
    exactly(text).click();
  } else if (exactly(text)) {
    typingTimer = setTimeout(() => {
      if (!document.querySelector("dialog[open]")) exactly(text).click();
      screenChanged({ unasked: true }); // a second digit that comes too late must not rate the next pair
    }, NEXT_DIGIT_MS);
  }
  return true;
}

// The key's place counts too: Arabic, Russian and French keyboards put other characters there.
function keyOf({ key, code }) {
  if (/^[a-z0-9]$/i.test(key)) return key.toUpperCase();
  if (code.startsWith("Digit")) return code.at(-1);
  return key === "-" || code === "Minus" ? "-" : code.replace(/^(Key|Numpad(?=Enter))/, "");
}

// A key presses the button that names it.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest(":is(input, textarea):not(dialog *)") || document.querySelector("dialog[open]");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
  const key = keyOf(event);
  if (key === "Enter" && !typed && event.target.closest("button, a")) return;
  if (key && typeScore(key)) return event.preventDefault();
  const button = onScreen("button[aria-keyshortcuts]").find((each) => each.getAttribute("aria-keyshortcuts") === key);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
for (const name of ["pointerdown", "screenchange"]) addEventListener(name, () => setTyped(""));
