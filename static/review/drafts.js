// A form of answers that saves itself as it is filled in.

import { autosave, cancelAutosave, enqueue } from "../sage/outbox.js";
import { csrfToken } from "../sage/presence.js";

export const snapshot = (form) => String(new URLSearchParams(new FormData(form)));

/**
 * Returns a way to report a change. `onSaved` is called when the server has all that the form holds.
 * `submit` stands in for the browser's own submission.
 */
export function keepDraft(form, onSaved, submit) {
  const changed = () => autosave(save);
  let presses = 0;

  async function save() {
    const saved = await enqueue(async (deliver) => {
      const sent = snapshot(form);
      await deliver(form.dataset.draftUrl, sent);
      if (sent !== snapshot(form)) return "Saving…";
      onSaved?.();
    });
    form.toggleAttribute("data-refused", !saved);
    return saved;
  }

  // A submission that cannot arrive would leave its writer on the browser's error page.
  async function saveAndSubmit() {
    const [press, answers] = [++presses, snapshot(form)];
    if (!(await save())) return;
    if (press !== presses || answers !== snapshot(form)) return; // pressed again, or changed meanwhile
    form.elements.csrfmiddlewaretoken.value = csrfToken();
    form.submit();
  }

  form.addEventListener("input", changed);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    cancelAutosave(save);
    (submit ?? saveAndSubmit)();
  });

  form.querySelector(".question:has(.errorlist) :is(input, textarea)")?.focus();
  return changed;
}
