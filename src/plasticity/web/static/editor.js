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
  const byFields = one(".fields[open]", form);
  const message = prose(byFields ? problem.replace(/^line \d+: /i, "") : problem, "note bad");
  if (line && !byFields) message.append(element("samp", sourceOf(form).split("\n")[line - 1] ?? ""));
  if (inHead && !byFields) head.closest("details").open = true;
  one(".check", form).replaceChildren(message);
}

function showReplay(form, { backtest = "", examples = [] }) {
  one(".replay", form).replaceChildren(prose(backtest), ...examples.map((text) => element("code", text)));
}

// The fields write the front matter, which is what gets checked and saved. Returns a function that does so.
function connectFields(form, changed) {
  const [fold, { head }] = [one(".fields", form), form.elements];
  if (!fold) return async () => {};
  let source;
  let drawn = "";
  const values = () => Object.fromEntries(all("[data-field]", fold).map((field) => [field.dataset.field, field.value]));
  const kinds = () => all('[data-field$=".kind"]', fold).map((field) => field.value).join();
  const draw = (html) => {
    one("div", fold).replaceChildren(...parsed(html).body.childNodes);
    drawn = kinds();
  };
  let written;
  fold.ontoggle = async () => {
    if (!fold.open) return;
    one(".file", form).open = false;
    if (written?.head === head.value) return;
    source = `${head.value.trimEnd()}\nText\n`;
    written = null;
    one("div", fold).replaceChildren();
    await post("/edits/fields", { source }).then(({ html }) => {
      draw(html);
      written = { head: head.value, values: JSON.stringify(values()) };
      changed();
    }, (error) => one("div", fold).replaceChildren(prose(error.message, "note bad")));
  };
  one(".file", form).ontoggle = ({ target }) => target.open && (fold.open = false);
  return async () => {
    const typed = JSON.stringify(values());
    if (!written || written.head !== head.value || written.values === typed) return;
    const answer = await post("/edits/fields", { source, values: values() });
    if (typed !== JSON.stringify(values()) || form.hidden) return;
    head.value = answer.head;
    if (kinds() !== drawn) draw(answer.html);
    written = { head: head.value, values: JSON.stringify(values()) };
  };
}

// `check` and `save` are given the whole file. `save` throws if the edit is refused.
function openEditor(form, { check, save }) {
  let timer;
  let replaying = Promise.resolve();
  const checkNow = async () => {
    await readFields().catch((error) => toast(error.message));
    const source = sourceOf(form);
    const isCurrent = () => source === sourceOf(form) && !form.hidden;
    const result = await check(source).catch((error) => ({ notes: [error.message] }));
    if (!isCurrent()) return;
    showCheck(form, result);
    if (!one(".fields", form)) return;
    showReplay(form, result.problem ? {} : { backtest: "Replaying your sessions…" });
    // One at a time, as a new trigger has to read every session.
    replaying = replaying.then(async () => {
      const replayed = isCurrent() && !result.problem && (await check(source, true).catch(() => ({})));
      if (replayed && isCurrent()) showReplay(form, replayed);
    });
  };
  const readFields = connectFields(form, checkNow);
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(checkNow, CHECK_DELAY);
  };
  form.onreset = () => {
    clearTimeout(timer);
    showCheck(form, {});
    showReplay(form, {});
    one(".fields", form)?.removeAttribute("open");
    form.hidden = true;
    one("button[value=edit]", form.closest("article")).focus();
  };
  // Not on submit, which a sandboxed viewer of the offline page may never fire.
  one(".primary", form).onclick = () => {
    clearTimeout(timer);
    one(".primary", form).disabled = true;
    inTurn(() => readFields().then(() => save(sourceOf(form))).catch((error) => {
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
