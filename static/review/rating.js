// A rating's form. Answers that the server has not confirmed outlive a reload of the tab, and
// submitting brings the next item into the same page.

import { enqueue } from "../sage/outbox.js";
import { keepDraft, snapshot } from "./drafts.js";

let shownPath = location.pathname;

function start() {
  const form = document.querySelector("form[data-draft-url]");
  if (!form) return; // the study has closed
  // The address is of one rater's own assignment, so nobody else's page reads this key.
  const key = `sage:${form.dataset.draftUrl}:${form.elements.after.value}`;
  const forget = () => sessionStorage.removeItem(key);
  const changed = keepDraft(form, forget, () => submit(form, forget));

  form.addEventListener("input", () => {
    countAnswers(form);
    const answers = [...new FormData(form)].filter(([name]) => name.startsWith("answer-"));
    sessionStorage.setItem(key, JSON.stringify(answers));
  });

  // The second half of a double click would land on the next item's button.
  form.querySelector("footer").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());

  const unsent = JSON.parse(sessionStorage.getItem(key));
  if (unsent) {
    for (const [name, value] of unsent) form.elements[name].value = value;
    changed();
  }
  countAnswers(form);
}

// The form scrolls on its own, and can look complete where it is cut off.
function countAnswers(form) {
  const all = form.querySelectorAll("fieldset.question").length;
  const given = form.querySelectorAll("fieldset.question:has(:checked)").length;
  document.getElementById("answered").textContent = all ? `${given} of ${all} answered` : "";
}

async function submit(form, onSaved) {
  const questions = form.querySelector("fieldset");
  if (questions.inert) return; // pressed twice
  questions.inert = true; // a change from here on would not be in the submission
  let onward;
  const saved = await enqueue(async (deliver) => {
    onward = JSON.parse(await deliver(form.dataset.submitUrl, snapshot(form)));
  });
  form.toggleAttribute("data-refused", !saved);
  if (!saved) return void (questions.inert = false);
  onSaved();
  if (onward.html) show(onward);
  else location.assign(onward.url);
}

function show({ url, html }) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const main = page.querySelector("main");
  document.querySelector("main").replaceWith(main);
  document.title = page.title;
  if (url !== shownPath) {
    history.pushState(null, "", (shownPath = url));
    scrollTo(0, 0);
    Object.assign(main.querySelector("h1"), { tabIndex: -1 }).focus();
  }
  start();
}

addEventListener("popstate", () => location.pathname !== shownPath && location.reload());
start();
