// The rater's history, and the text around a pair.

import { pathTo } from "./outbox.js";
import { element, make } from "./page.js";

export async function showContext(pair, outbox, say) {
  const note = element("context-note");
  note.textContent = "…";
  element("context-text").replaceChildren();
  element("context-dialog").showModal();
  const sides = (await read(outbox, pathTo("context", pair.id), note, say))?.sides;
  if (!sides) return;
  const isEmpty = sides.every((side) => side.before.length + side.after.length === 0);
  note.textContent = isEmpty ? say("context_none") : "";
  const texts = [pair.sentence1, pair.sentence2];
  element("context-text").replaceChildren(...(isEmpty ? [] : sides).map((side, place) =>
    make("p", "card", `${side.before.join(" ")} `, make("mark", "", texts[place]), ` ${side.after.join(" ")}`)));
}

// `recent` are this visit's answers, latest first. They are right even if the server has yet to get them.
export function showHistory(recent, outbox, say, onChoice) {
  const [note, list, more] = ["note", "list", "more"].map((part) => element(`history-${part}`));
  const listed = new Set();
  let start = 0;

  function add(answers) {
    for (const answer of answers.filter(({ pair }) => !listed.has(pair.id) && listed.add(pair.id))) {
      const texts = make("span", "", make("span", "", answer.pair.sentence1), make("span", "", answer.pair.sentence2));
      const score = make("b", "", answer.score ?? "–");
      if (answer.score === null) score.title = say("history_unrated");
      const button = make("button", "listed scored", score, texts);
      button.onclick = () => { element("history-dialog").close(); onChoice(answer); };
      list.append(button);
    }
    note.textContent = say(listed.size > 0 ? "history_hint" : "history_empty");
  }

  async function load() {
    more.hidden = true;
    const reply = await read(outbox, `history?start=${start}`, note, say);
    if (!reply || more.onclick !== load) return; // the dialog may have been opened anew meanwhile
    start += reply.answers.length;
    more.hidden = !reply.more;
    add(reply.answers);
  }

  more.onclick = load;
  list.replaceChildren();
  add(recent);
  element("history-dialog").showModal();
  load();
}

async function read(outbox, path, note, say) {
  try {
    const { reply } = await outbox.request(path);
    if (!reply.error) return reply;
    note.textContent = reply.error;
  } catch {
    note.textContent = say("no_connection");
  }
  return null;
}
