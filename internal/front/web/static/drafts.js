// What is typed in a form is kept in the tab until that form is sent, so that no refresh loses it.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Box */

/** Names a form by what it does and to what. @param {HTMLFormElement} form */
function keyOf(form) {
  const fixed = [...form.querySelectorAll("input[type=hidden]:not([name^='_'])")].map((input) => input.getAttribute("value"));
  return `draft ${form.getAttribute("action")} ${fixed.join(" ")}`;
}

/** @param {HTMLFormElement} form @param {string} name */
export function boxOf(form, name) {
  return /** @type {Box | null} */ (form.querySelector(`[name="${CSS.escape(name)}"]`));
}

/** @param {HTMLFormElement} form @returns {Record<string, string>} */
function draftOf(form) {
  return JSON.parse(sessionStorage.getItem(keyOf(form)) ?? "{}");
}

/** Keeps a box's text, with the text that it was first shown with: an amendment is checked against that. @param {Box} box */
export function saveDraft(box) {
  const form = box.form;
  if (form?.getAttribute("method") !== "post") return;
  const draft = draftOf(form);
  const was = boxOf(form, `_was.${box.name}`);
  draft[box.name] = box.value;
  if (was) draft[was.name] = was.value;
  if (was?.value === box.value) {
    delete draft[box.name];
    delete draft[was.name];
  }
  sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
}

/** @param {HTMLFormElement} form */
export function dropDraft(form) {
  sessionStorage.removeItem(keyOf(form));
}

/** Opens the folds around an element. @param {Element} element */
function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
}

function restoreDrafts() {
  for (const form of document.forms) {
    for (const [name, value] of Object.entries(draftOf(form))) {
      const box = boxOf(form, name);
      if (!box || box.value === value) continue;
      box.value = value;
      reveal(box);
    }
  }
}

export function keepDrafts() {
  document.addEventListener("input", ({ target }) => {
    const box = /** @type {Box} */ (target);
    if (box.type !== "checkbox") saveDraft(box);
  });
  document.addEventListener("swapped", restoreDrafts);
  restoreDrafts();
}
