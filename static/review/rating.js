// A rating's form: it counts its answers, and submitting it brings the next item into the same page.

import { setUpPointing } from "./pointing.js";

let shownPath = location.pathname;

// The time on an item counts while its tab is in view, and survives a reload.
const seconds = () => Number(sessionStorage.getItem(`seconds ${shownPath}`));
setInterval(() => document.hidden || sessionStorage.setItem(`seconds ${shownPath}`, seconds() + 1), 1000);
document.addEventListener("submit", ({ submitter }) => submitter?.closest(".answers") && (submitter.value = `submit after ${seconds()} s`), true);

// The form scrolls on its own, and can look complete where it is cut off.
function countAnswers() {
  const all = document.querySelectorAll("fieldset.question").length;
  const given = document.querySelectorAll("fieldset.question:has(:checked)").length;
  const count = document.getElementById("answered"); // none once the study has closed
  if (count) count.textContent = all ? `${given} of ${all} answered` : "";
}

document.addEventListener("draft:answered", (event) => {
  const { url, html } = event.detail;
  if (!html) return;
  event.preventDefault();
  const page = new DOMParser().parseFromString(html, "text/html");
  const main = page.querySelector("main");
  document.querySelector("main").replaceWith(main);
  document.title = page.title;
  history.pushState(null, "", (shownPath = url));
  scrollTo(0, 0);
  Object.assign(main.querySelector("h1"), { tabIndex: -1 }).focus();
  countAnswers();
  setUpPointing();
});

// The second half of a double click would land on the next item's button.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".answers > footer") && event.preventDefault());
for (const name of ["input", "draft:shown"]) document.addEventListener(name, countAnswers);
addEventListener("popstate", () => location.pathname !== shownPath && location.reload());
countAnswers();
