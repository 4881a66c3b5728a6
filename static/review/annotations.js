// Writes notes, codes and marks, and redraws their turn once the server has them.

import { announce } from "../sage/save-state.js";
import { send } from "../sage/saving.js";
import { isOutdated, revision } from "./outdated.js";
import { remark } from "./spans.js";
import { positionOf, textOf, transcript, turnChanged } from "./turns.js";
import { perform } from "./undoing.js";

const asked = (url, name) => new URL(url, location).searchParams.get(name) ?? undefined;
const showsTheSame = (url) => ["codes", "suggested"].every((name) => asked(url, name) === asked(location, name));
const defined = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

// Codes and marks on their way. The next key press builds on these, since the page lacks them yet.
const onTheWay = new Map();

export function urlOf(turn, what, context = {}) {
  const [codes, suggested] = ["codes", "suggested"].map((name) => asked(location, name));
  const query = new URLSearchParams(defined({ ...context, codes, suggested, revision: revision || undefined }));
  return `${transcript.dataset.url}turns/${positionOf(turn)}/${what}/?${query}`;
}

export const noteUrl = (turn, { id, kind, start, end, parent }) => urlOf(turn, "note", { id, kind, start, end, parent });
export const typed = (was, value) => ({ text: { kind: "text", was, value, label: "Your note" } });

/** Takes a note from one `{text, draft}` to another. Resolves to whether that went through. */
export async function moveNote(url, from, to, step) {
  const answers = [];
  let words = from.draft || from.text;
  if (to.text !== from.text) {
    answers.push(send(url, defined({ action: "post", step }), typed(words, to.text)));
    words = to.text;
  }
  if (words !== (to.draft || to.text)) {
    answers.push(send(url, defined({ action: "keep", step }), typed(words, to.draft || to.text)));
  }
  return (await Promise.all(answers)).every((answer) => answer && !Object.keys(answer.clashes).length);
}

export function removeNote(turn, { text, draft, ...note }) {
  const url = noteUrl(turn, note);
  perform((from, to, step) => moveNote(url, from, to, step), { text, draft }, { text: "", draft: "" });
}

async function post(key, value, url, fields) {
  const latest = { value };
  onTheWay.set(key, latest);
  turnChanged();
  const answer = await send(url, defined(fields));
  if (onTheWay.get(key) === latest) onTheWay.delete(key);
  turnChanged();
  return answer !== null;
}

const codeKey = (turn, { instrument, label, start, end }) => [turn.id, instrument, label, start, end].join();

export function hasCode(turn, code) {
  const key = codeKey(turn, code);
  const chips = [...turn.querySelectorAll(".chip.mine")];
  return onTheWay.get(key)?.value ?? chips.some((chip) => codeKey(turn, chip.dataset) === key);
}

export function toggleCode(turn, code) {
  const had = hasCode(turn, code);
  perform((_, on, step) => post(codeKey(turn, code), on, urlOf(turn, "code"), { ...code, on, step }), had, !had);
}

/** "true", "false", or "" where the member has not marked it. */
function markOf(turn, subject) {
  const shown = turn.querySelector(`[data-subject=${subject}]`)?.dataset.said ?? "";
  return onTheWay.get(`${turn.id} ${subject}`)?.value ?? shown;
}

export function setMark(turn, subject, value) {
  const mark = (_, holds, step) => post(`${turn.id} ${subject}`, holds, urlOf(turn, "mark"), { subject, holds, step });
  perform(mark, markOf(turn, subject), value);
}

/** Presses the turn's mark buttons that match. If all are down already, it takes the marks back. */
export function pressMarks(turn, selector) {
  const buttons = [...turn.querySelectorAll(selector)];
  if (!buttons.length) return announce(`Turn ${positionOf(turn)} has no such result to mark`);
  const marks = buttons.map((button) => [button.closest("[data-subject]").dataset.subject, button.value]);
  const back = marks.every(([subject, value]) => markOf(turn, subject) === value);
  for (const [subject, value] of marks) setMark(turn, subject, back ? "" : value);
}

function redraw(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector(".turn");
  const turn = document.getElementById(fresh.id);
  const notes = turn.querySelector(".notes");
  if (notes.contains(document.activeElement)) turn.focus({ preventScroll: true });
  notes.replaceWith(fresh.querySelector(".notes"));
  for (const state of ["flagged", "closed"]) turn.classList.toggle(state, fresh.classList.contains(state));
  turn.querySelector(".turn-head").replaceWith(fresh.querySelector(".turn-head"));
  remark(textOf(turn), textOf(fresh).childNodes);
  turnChanged();
  document.body.dispatchEvent(new Event("annotated"));
}

// A closed tab's saves arrive here too. They may be of another session, or show codes that are hidden here.
document.addEventListener("sage:saved", ({ detail: { url, fields, answer } }) => {
  if (!url.startsWith(`${transcript.dataset.url}turns/`) || !showsTheSame(url)) return;
  const stillTyping = !fields && [...document.forms].some((form) => form.dataset.draft === url);
  if (!stillTyping && !isOutdated(answer)) redraw(answer.html);
});
