// The model's suggestions that a coder has yet to accept or correct.

import { announce } from "../sage/save-state.js";
import { current, goTo, turns } from "./turns.js";

export const checking = Boolean(document.querySelector("#palette[data-checking]"));

// Answered on this page. Their badges go only once the server has the answer.
const answered = new WeakSet();
const badgeOf = (turn) => turn.querySelector(".suggested");
const waiting = () => turns.filter((turn) => badgeOf(turn) && !answered.has(badgeOf(turn)));

export const suggestionFor = (turn) => (checking && waiting().includes(turn) ? badgeOf(turn).dataset.label : undefined);

export function nextSuggestion() {
  const left = waiting();
  if (!left.length) return announce("No suggestion is left to check");
  const later = left.find((turn) => turns.indexOf(turn) > turns.indexOf(current));
  const byDoubt = left.toSorted((a, b) => badgeOf(a).dataset.sure - badgeOf(b).dataset.sure);
  goTo(document.getElementById("move-on").checked ? byDoubt[0] : (later ?? left[0]), "center");
}

export function answerSuggestion(turn) {
  answered.add(badgeOf(turn));
  nextSuggestion();
}

function count() {
  const text = `${waiting().length} left`;
  const status = document.getElementById("to-check");
  if (status.textContent !== text) status.textContent = text;
}

if (checking) {
  document.addEventListener("turn", count);
  count();
  if (!location.hash && waiting().length) nextSuggestion();
}
