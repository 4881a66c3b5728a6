// The transcript page's commands, and the buttons and keys that give them.

import { announce } from "../sage/save-state.js";
import { hasCode, pressMarks, removeNote, setMark, toggleCode } from "./annotations.js";
import { compose } from "./composer.js";
import { selectedSpan, selectWord } from "./spans.js";
import { answerSuggestion, checking, nextSuggestion, suggestionFor } from "./suggestions.js";
import "./timeline.js";
import { current, goTo, step, textOf } from "./turns.js";
import { redo, undo } from "./undoing.js";

const palette = document.getElementById("palette");
const codeButtons = [...document.querySelectorAll("[data-command=code]")];

const fits = (button, turn) => button.dataset.role === "any" || turn.matches(`.${button.dataset.role}`);
const codable = (turn) => codeButtons.some((button) => fits(button, turn));
const around = (button, selector) => [button.closest(".turn"), button.closest(selector).dataset];

function codeOf(button) {
  const { start, end } = selectedSpan(textOf(current));
  return { instrument: palette.dataset.instrument, label: button.dataset.label, start, end };
}

const commands = {
  comment: () => compose(current, { kind: "comment", ...selectedSpan(textOf(current)) }),
  reword: () => compose(current, { kind: "rewording", ...selectedSpan(textOf(current)) }),
  edit: (button) => compose(...around(button, ".note")),
  reply(button) {
    const [turn, { thread }] = around(button, ".thread");
    compose(turn, { kind: "comment", parent: thread });
  },
  remove: (button) => removeNote(...around(button, ".note")),
  code(button) {
    const { label, role } = button.dataset;
    if (!fits(button, current)) return announce(`“${label}” is for the ${role}'s turns`);
    const suggested = suggestionFor(current);
    toggleCode(current, { ...codeOf(button), accepted: label === suggested || undefined });
    current.focus({ preventScroll: true });
    if (suggested) answerSuggestion(current);
    else if (!checking && document.getElementById("move-on").checked) step(1, codable);
  },
  accept() {
    const button = codeButtons.find((each) => each.dataset.label === suggestionFor(current));
    if (!button) return announce("This turn has no suggestion to accept");
    commands.code(button);
  },
  uncode(button) {
    const [turn, code] = around(button, ".chip");
    toggleCode(turn, { ...code });
  },
  mark(button) {
    const [turn, { subject }] = around(button, "[data-subject]");
    pressMarks(turn, `[data-subject=${subject}] [value=${button.value}]`);
  },
  miss() {
    if (current.matches(".counselor")) return announce("The counselor's turns are not screened");
    document.getElementById("missed-risk").showModal();
  },
  missed: (button) => setMark(current, button.value, "true"),
  cite: () => document.dispatchEvent(new Event("cite")),
  undo,
  redo,
};

function reveal(id, selector) {
  const details = document.getElementById(id);
  details.open = true;
  details.querySelector(selector).focus();
}

// While someone is coding, these letters belong to the codes.
const markKeys = {
  y: () => pressMarks(current, ".goal-check .right"),
  x: () => pressMarks(current, ".goal-check .wrong"),
  r: () => pressMarks(current, ".risk-check .right"),
  f: () => pressMarks(current, ".risk-check .wrong"),
  a: commands.miss,
};

const keys = {
  j: () => step(1),
  k: () => step(-1),
  n: () => step(1, (turn) => turn.matches(".flagged, :has(.thread)")),
  arrowdown: () => step(1),
  arrowup: () => step(-1),
  arrowright: (event) => selectWord(textOf(current), 1, event.shiftKey),
  arrowleft: (event) => selectWord(textOf(current), -1, event.shiftKey),
  escape: () => goTo(current),
  c: commands.comment,
  b: commands.reword,
  v: commands.cite,
  z: (event) => (event.shiftKey ? redo() : undo()),
  m: () => reveal("code-sets", "a"),
  ".": () => goTo(document.querySelector(".turn.spoken"), "center"),
  "?": () => reveal("keys", "summary"),
  ...(palette ? {} : markKeys),
  ...(checking ? { y: commands.accept, n: nextSuggestion } : {}),
  ...Object.fromEntries(codeButtons.map((button) => [button.ariaKeyShortcuts, () => commands.code(button)])),
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-command]");
  if (!button) return;
  commands[button.dataset.command](button);
  if (button.hidden) current.focus({ preventScroll: true }); // the last Undo or Redo
});

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const { target } = event;
  // Beside the turns, the arrows belong to the control that has the focus.
  const within = key?.startsWith("arrow") && !target.matches("#move-on") ? ".turn" : ".transcript, #palette, #undoing";
  const listening = current && target.closest(within) && !target.closest(".composer, dialog");
  const modified = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  const entering = target === document.body && key === "j";
  if (modified || !keys[key] || !(listening || entering)) return;
  event.preventDefault();
  if (entering) goTo(current);
  else keys[key](event);
});

function showCodes() {
  for (const button of codeButtons) {
    button.ariaPressed = hasCode(current, codeOf(button));
    button.ariaDisabled = !fits(button, current);
  }
}

if (palette && current) {
  document.addEventListener("turn", showCodes);
  document.addEventListener("selectionchange", showCodes);
  showCodes();
  if (!codable(current)) step(1, codable);
}
