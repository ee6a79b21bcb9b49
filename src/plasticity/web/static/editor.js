// The editor of a learning or a grown file. It is checked as you type.
"use strict";

const CHECK_DELAY = 250;

function sourceOf(form) {
  const { head, text } = form.elements;
  return `${head ? `${head.value.trimEnd()}\n` : ""}${text.value.trimEnd()}\n`;
}

function showCheck(form, { problem, line, meaning = "", notes = [] }) {
  const { head, text } = form.elements;
  const inHead = head && line > 0 && line <= head.value.trimEnd().split("\n").length;
  head?.setAttribute("aria-invalid", Boolean(problem && inHead));
  text.setAttribute("aria-invalid", Boolean(problem && !inHead));
  one(".primary", form).disabled = Boolean(problem);
  if (!problem) {
    const warnings = notes.map((note) => prose(note, "note"));
    one(".check", form).replaceChildren(...warnings, prose(meaning));
    return;
  }
  const message = prose(problem, "note bad");
  if (line) message.append(element("samp", sourceOf(form).split("\n")[line - 1] ?? ""));
  if (inHead) head.closest("details").open = true;
  one(".check", form).replaceChildren(message);
}

// `check` and `save` are given the whole file. `save` throws if the edit is refused.
function openEditor(form, { check, save }) {
  let timer;
  const checkNow = async () => {
    const source = sourceOf(form);
    const result = await check(source).catch((error) => ({ notes: [error.message] }));
    if (source === sourceOf(form)) showCheck(form, result);
  };
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(checkNow, CHECK_DELAY);
  };
  form.onreset = () => {
    clearTimeout(timer);
    showCheck(form, {});
    form.hidden = true;
    one("button[value=edit]", form.closest("article")).focus();
  };
  // Not on submit, which a sandboxed viewer of the offline page may never fire.
  one(".primary", form).onclick = () => {
    clearTimeout(timer);
    one(".primary", form).disabled = true;
    inTurn(() => save(sourceOf(form)).catch((error) => {
      toast(error.message);
      return checkNow();
    }));
  };
  form.onkeydown = (event) => {
    if (event.key === "Escape") form.reset();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) one(".primary", form).click();
    event.stopPropagation();
  };
  form.hidden = false;
  form.elements.text.focus();
}

const unsavedEditors = (root = document) =>
  all(".editor:not([hidden])", root).filter((form) =>
    all("textarea", form).some((field) => field.value !== field.defaultValue),
  );

// Whether an edit is open and unsaved. If so, the owner is taken to it.
function warnOfUnsaved(root) {
  const [form] = unsavedEditors(root);
  if (!form) return false;
  unfold(form);
  form.elements.text.focus();
  toast("This edit is not saved. Save or cancel it first.");
  return true;
}

function unfold(inner) {
  for (let fold = inner.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

window.addEventListener("beforeunload", (event) => unsavedEditors().length && event.preventDefault());
