// A blinded rater's codes on turns and spans. They are a set in the rating's form, and save with it.
// review/studies/pointing.py says what their numbers mean.

import { announce, element } from "../sage/save-state.js";
import { rangeOf, selectedSpan } from "./spans.js";

const panel = () => document.querySelector(".pointing");
const passages = () => [...document.querySelectorAll(".passages > section")];
const turnAt = (passage, number) => passages()[passage - 1].querySelectorAll(".turn")[number - 1];
const textOf = (turn) => turn.querySelector(".turn-text");
const nameOf = (passage, number) => (passages().length > 1 ? `${number} of ${passages()[passage - 1].querySelector("h2").textContent}` : `${number}`);
const stored = () => [...panel().querySelectorAll("[name=codes]")].map((input) => input.value);
const chosen = () => panel().querySelector("[data-turn]").value.split(":").map(Number);

function row(value) {
  const [passage, number, start, end, length, code] = value.split(":").map(Number);
  const turn = turnAt(passage, number);
  const range = end && [...textOf(turn).textContent].length === length ? rangeOf(textOf(turn), start, end) : null;
  const label = panel().querySelector(`[data-code="${code}"]`).textContent;
  turn.classList.add("coded");
  if (range) CSS.highlights?.get("coded").add(range);
  const remove = element("button", { type: "button", className: "small quiet", value, ariaLabel: `Remove ${label} from turn ${nameOf(passage, number)}` }, "Remove");
  const input = element("input", { type: "hidden", name: "codes", value });
  input.dataset.set = "";
  const words = element("span", { className: "grow" }, element("b", {}, label), `, turn ${nameOf(passage, number)} `, range ? element("q", {}, String(range).slice(0, 80)) : "");
  return element("li", {}, words, remove, input);
}

function draw(values) {
  CSS.highlights?.set("coded", new Highlight());
  for (const turn of document.querySelectorAll(".turn.coded")) turn.classList.remove("coded");
  panel().querySelector(".rows").replaceChildren(...values.map(row));
}

function change(values) {
  draw([...new Set(values)]);
  panel().closest("form").dispatchEvent(new Event("input", { bubbles: true }));
}

function showChosen() {
  document.querySelector(".turn.chosen")?.classList.remove("chosen");
  turnAt(...chosen()).classList.add("chosen");
}

function add({ dataset: { code, role }, textContent }) {
  const [passage, number] = chosen();
  const turn = turnAt(passage, number);
  if (role !== "any" && !turn.matches(`.${role}`)) return announce(`“${textContent}” is for the ${role}'s turns`);
  const { start = 0, end = 0 } = selectedSpan(textOf(turn));
  change([...stored(), [passage, number, start, end, end && [...textOf(turn).textContent].length, code].join(":")]);
}

export function setUpPointing() {
  if (!panel()) return;
  const options = passages().flatMap((section, index) =>
    [...section.querySelectorAll(".turn")].map((turn, place) => new Option(`${nameOf(index + 1, place + 1)}: ${turn.querySelector("b").textContent}`, `${index + 1}:${place + 1}`)),
  );
  panel().querySelector("[data-turn]").replaceChildren(...options);
  if (document.querySelector(".one-reply")) options.at(-1).selected = true;
  draw(stored());
}

document.addEventListener("click", ({ target }) => {
  const [turn, button] = [target.closest(".passages .turn"), target.closest(".pointing button")];
  if (turn && panel()) {
    const section = turn.closest("section");
    panel().querySelector("[data-turn]").value = `${passages().indexOf(section) + 1}:${[...section.querySelectorAll(".turn")].indexOf(turn) + 1}`;
    showChosen();
  } else if (button?.dataset.code) add(button);
  else if (button) {
    change(stored().filter((value) => value !== button.value));
    panel().querySelector("[data-turn]").focus();
  }
});
document.addEventListener("change", ({ target }) => target.matches("[data-turn]") && showChosen());
document.addEventListener("draft:field", ({ detail }) => detail.name === "codes" && draw(detail.value));
setUpPointing();
