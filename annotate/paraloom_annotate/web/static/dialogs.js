// The text around a pair, the flag form and the rater's history.

import { pathTo } from "./outbox.js";
import { element, make, say, setEntries } from "./page.js";
import { labelsOf } from "./questions.js";

export async function showContext(pair, outbox) {
  const note = element("context-note");
  note.textContent = "…";
  element("context-text").replaceChildren();
  element("context-dialog").showModal();
  const sides = (await read(outbox, pathTo("context", pair.id), note))?.sides;
  if (!sides) return;
  const isEmpty = sides.every((side) => side.before.length + side.after.length === 0);
  note.textContent = isEmpty ? say("context_none") : "";
  const texts = [pair.sentence1, pair.sentence2];
  element("context-text").replaceChildren(...(isEmpty ? [] : sides).map((side, place) =>
    make("p", "card", `${side.before.join(" ")} `, make("mark", "", texts[place]), ` ${side.after.join(" ")}`)));
}

// `onSend` gets the reason and comment, or nothing if the flag is withdrawn.
export function showFlagForm(earlier, onSend) {
  const form = element("flag-form");
  form.reset();
  if (earlier) [form.elements.reason.value, form.elements.comment.value] = [earlier.reason, earlier.comment];
  element("flag-withdraw").hidden = !earlier;
  element("flag-withdraw").onclick = () => { element("flag-dialog").close(); onSend(); };
  form.onsubmit = () => { onSend(Object.fromEntries(new FormData(form))); };
  element("flag-dialog").showModal();
  form.querySelector(":checked").focus();
}

// Until the server has answered, the list is made of this visit's `steps`.
export function showHistory(steps, outbox, onChoice) {
  const [note, list, more] = ["note", "list", "more"].map((part) => element(`history-${part}`));
  const asListed = (answers) => answers.filter(({ after }) => after).map(({ pair, after }) => ({ pair, ...after })).reverse();
  const unsent = asListed(outbox.waiting);
  const loaded = [];

  function entry(answer) {
    const { pair, score, reason, comment, choices } = answer;
    const texts = make("span", "", make("span", "", pair.sentence1), make("span", "", pair.sentence2));
    if (choices) texts.append(Object.assign(make("span", "faint", labelsOf(choices).join(" · ")), { dir: "auto" }));
    const why = reason === "skip" ? say("history_skipped") : reason && say("history_flagged", { reason: say(`flag_${reason}`) });
    if (why) texts.append(Object.assign(make("span", "faint", why, " ", make("bdi", "", comment)), { dir: "auto" }));
    const mark = make("b", "", score ?? (reason === "skip" ? "–" : "⚑"));
    mark.dir = "ltr";
    if (score === null) mark.title = say("history_unrated");
    const button = make("button", "listed scored", mark, texts);
    button.onclick = () => { element("history-dialog").close(); onChoice(answer); };
    return button;
  }

  function draw(answers) {
    const all = [...unsent, ...answers];
    const latest = all.filter((answer) => answer === all.find(({ pair }) => pair.id === answer.pair.id));
    const entries = latest.filter(({ score, reason }) => score !== null || reason).map(entry);
    setEntries(list, entries);
    note.textContent = say(entries.length > 0 ? "history_hint" : "history_empty");
  }

  async function load() {
    more.hidden = true;
    const reply = await read(outbox, `history?start=${loaded.length}`, note);
    if (!reply || more.onclick !== load) return; // the dialog may have been opened anew meanwhile
    loaded.push(...reply.answers);
    more.hidden = !reply.more;
    draw(loaded);
  }

  more.onclick = load;
  list.replaceChildren();
  draw(asListed(steps));
  element("history-dialog").showModal();
  load();
}

async function read(outbox, path, note) {
  try {
    const reply = await outbox.request(path);
    if (!reply.error) return reply;
    note.textContent = reply.error;
  } catch {
    note.textContent = say("no_connection");
  }
  return null;
}
