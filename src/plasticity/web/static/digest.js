// Deciding on the digest. Each item's element holds its state; a keeper saves it.
"use strict";

const digest = one("#digest");
const items = (root = digest) => all(".item", root);
const decided = (root) => items(root).filter((item) => item.dataset.verdict);
const isLocked = (item) => "locked" in item.dataset;
const undecided = () => items().filter((item) => !item.dataset.verdict && !item.closest(".deferred"));
const isAdvised = (item) => item.dataset.advice !== "ask";
const formOf = (item) => one(".form:not([hidden])", item);
const shown = (item) => ({
  proposal: item.dataset.id,
  hash: item.dataset.hash,
  choice: formOf(item).dataset.choice,
});
const decisionOf = (item) => ({ ...shown(item), verdict: item.dataset.verdict });

// The served page keeps decisions on the server.
const server = {
  start: () => showBudget(Number(one("#budget").dataset.after)),
  async save(decisions, group) {
    const { refused, budget } = await post("/decisions", { decisions, group });
    showBudget(budget);
    return new Map(Object.entries(refused));
  },
  saved() {},
  check: (item, source, replay) => post("/edits/check", { ...shown(item), source, replay }),
  async edit(item, source) {
    const { html, budget } = await post("/edits", { ...shown(item), source });
    const edited = one(".item", parsed(html));
    item.replaceWith(edited);
    showBudget(budget);
    return edited;
  },
  finish: (button) => submitOnce(button, "/apply", () => decided().map(decisionOf)),
};

// The offline page keeps them in the browser, until they are exported.
const browser = {
  key: `plasticity-${digest.dataset.offline}`,
  start() {
    let kept = [];
    try {
      kept = JSON.parse(localStorage.getItem(this.key)) ?? [];
    } catch {
      toast("This viewer keeps nothing over a reload. Export before you leave.");
    }
    items().forEach((item, position) => {
      if (!kept[position]) return;
      const { choice, verdict, fields } = kept[position];
      showChoice(item, choice);
      if (fields) this.rewrite(item, fields);
      showVerdict(item, verdict);
    });
    this.estimateBudget();
  },
  // Without the server it counts only the new texts, and as if all had one scope.
  estimateBudget() {
    const texts = all("[data-verdict=approve] [data-always]:not([hidden]) .text");
    const added = texts.reduce((sum, text) => sum + `- ${text.textContent}\n`.length, 0);
    showBudget(Number(one("#budget").dataset.used) + added);
  },
  save: async () => new Map(),
  saved() {
    this.estimateBudget();
    const state = items().map((item) => {
      const form = one(".editor[data-edited]", formOf(item));
      const fields = form && all("textarea", form).map((field) => field.defaultValue);
      return { ...decisionOf(item), fields };
    });
    try {
      localStorage.setItem(this.key, JSON.stringify(state));
    } catch {
      // A sandboxed viewer has no storage, which `start` has said.
    }
  },
  check: async () => ({ meaning: "This edit is checked when you apply the decisions." }),
  async edit(item) {
    this.rewrite(item, all(".editor textarea", formOf(item)).map((field) => field.value));
    one(".editor", formOf(item)).reset();
    showVerdict(item, "");
    return item;
  },
  rewrite(item, fields) {
    const form = formOf(item);
    const editor = one(".editor", form);
    // The words about the trigger cannot be written again here, so they go once it is edited.
    if (fields[1] !== editor.elements.head?.defaultValue) {
      all(".trigger dd", form).forEach((words) => (words.textContent = "Shown when you apply."));
    }
    all("textarea", editor).forEach((field, position) => (field.defaultValue = fields[position]));
    editor.dataset.edited = "";
    one(".text", form).textContent = fields[0];
    one(".edited", item).hidden = false;
    one(".diff", form)?.remove();
  },
  finish() {
    const decisions = decided().map((item) => {
      const form = one(".editor[data-edited]", formOf(item));
      return { ...decisionOf(item), ...(form && { source: sourceOf(form) }) };
    });
    const { id, format } = digest.dataset;
    const text = JSON.stringify({ format: Number(format), digest: id, decisions }, null, 2);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: `plasticity-${id}.json` }).click();
    one("#exported textarea").value = text;
    one("#exported").showModal();
  },
};

const keeper = digest.dataset.offline ? browser : server;

function showBudget(after) {
  const box = one("#budget");
  const [used, limit] = [Number(box.dataset.used), Number(box.dataset.limit)];
  box.classList.toggle("over", after > limit);
  one(".figure", box).textContent = `${after.toLocaleString("en")} / ${limit.toLocaleString("en")}`;
  one("[role=meter]", box).setAttribute("aria-valuenow", Math.min(after, limit));
  fill(box, after / limit);
  let words = "Characters given to every session.";
  if (after !== used) words = `Characters with your approvals; ${used.toLocaleString("en")} now.`;
  if (after > limit) words = "Over the limit. What does not fit will be refused.";
  one("p", box).textContent = words;
}

function fill(root, share) {
  one(".meter rect", root).setAttribute("width", `${100 * Math.min(share, 1)}%`);
}

function showVerdict(item, verdict) {
  item.dataset.verdict = verdict;
  for (const button of all(".verdicts [aria-pressed]", item)) {
    button.setAttribute("aria-pressed", button.value === verdict);
  }
}

function showChoice(item, choice) {
  all(".form", item).forEach((form) => (form.hidden = form.dataset.choice !== choice));
  const select = one(".choice select", item);
  if (select) select.value = choice;
}

function showProgress() {
  const due = items().filter((item) => item.dataset.verdict || !item.closest(".deferred"));
  const made = decided().length;
  const approved = decided().filter((item) => item.dataset.verdict === "approve").length;
  one("#bar").hidden = !due.length;
  one("#tally").textContent = `${made} of ${due.length} decided${approved ? ` · ${approved}\u00a0to\u00a0approve` : ""}`;
  fill(one("#bar"), made / (due.length || 1));
  if (one("#finish")) one("#finish").disabled = !made;
  if (one("#accept")) one("#accept").disabled = !undecided().some((item) => isAdvised(item) && !isLocked(item));
  for (const link of all(".contents a")) {
    const card = one(link.hash);
    one(".figure", link).textContent = `${decided(card).length}/${items(card).length}`;
    link.classList.toggle("done", decided(card).length === items(card).length);
  }
  // Nothing is applied from inside a fold that the owner has not seen open.
  decided().forEach(unfold);
}

// A button turns solid only once its decision is saved.
function decide(targets, verdictFor, group = false) {
  return inTurn(async () => {
    if (targets.some((item) => verdictFor(item) === "approve" && warnOfUnsaved(item))) return;
    const decisions = targets.map((item) => ({ ...shown(item), verdict: verdictFor(item) }));
    const refused = await keeper.save(decisions, group);
    targets.forEach((item, position) => {
      const reason = refused.get(item.dataset.id);
      Object.assign(one(".refusal", item), { textContent: reason ?? "", hidden: !reason });
      showVerdict(item, reason ? "" : decisions[position].verdict);
    });
    keeper.saved();
    showProgress();
  });
}

// A group's verdict leaves alone what is locked, and what has a warier verdict.
const WARINESS = { approve: 0, defer: 1, reject: 2 };
function decideGroup(targets, verdictFor, note = "") {
  const open = targets.filter((item) => !isLocked(item));
  const free = open.filter((item) => !(WARINESS[item.dataset.verdict] > WARINESS[verdictFor(item)]));
  const [locked, kept] = [targets.length - open.length, open.length - free.length];
  toast([
    note,
    locked && `Skipped ${locked} locked, to be decided one by one.`,
    kept && `Left ${kept} as you had decided.`,
  ].filter(Boolean).join(" "));
  return decide(free, verdictFor, true);
}

// As with one item's button, a second press takes the verdict back.
function decideCard(card, verdict) {
  const isRepeat = items(card).every((item) => isLocked(item) || item.dataset.verdict === verdict);
  return decideGroup(items(card), () => (isRepeat ? "" : verdict));
}

function edit(item) {
  const form = one(".editor", formOf(item));
  if (!form) return;
  unfold(item);
  openEditor(form, {
    check: (source, replay) => keeper.check(item, source, replay),
    async save(source) {
      one("[value=approve]", await keeper.edit(item, source)).focus();
      keeper.saved();
      showProgress();
      toast("Edit saved. Approve it to keep it.");
    },
  });
}

function move(from, step) {
  const list = items().filter((item) => !item.closest(".deferred:not([open])"));
  const inView = list.find((item) => item.getBoundingClientRect().bottom > 0);
  goTo(from ? list[list.indexOf(from) + step] : inView);
}

function goTo(item) {
  if (!item) return;
  unfold(item);
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block: "nearest" });
}

digest.addEventListener("click", ({ target }) => {
  const { value } = target;
  if (target.matches(".verdicts button")) {
    const item = target.closest(".item");
    const verdict = item.dataset.verdict === value ? "" : value;
    if (value === "edit") edit(item);
    else decide([item], () => verdict);
  } else if (target.matches(".group button")) {
    const card = target.closest(".card");
    if (value === "edit") items(card).reverse().forEach(edit);
    else lastTurn.then(() => decideCard(card, value));
  } else if (target.id === "accept") {
    const advised = undecided().filter(isAdvised);
    const left = undecided().length - advised.length;
    const note = left ? `${left} left for your call.` : "";
    decideGroup(advised, (item) => item.dataset.advice, note).then(() => goTo(undecided()[0]));
  }
});

digest.addEventListener("change", ({ target }) => {
  if (!target.matches(".choice select")) return;
  const item = target.closest(".item");
  if (warnOfUnsaved(item)) return showChoice(item, formOf(item).dataset.choice);
  showChoice(item, target.value);
  decide([item], () => ""); // What was approved was another form.
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches("input, textarea, select") || one("dialog[open]") || !digest.isConnected) return;
  const item = target.closest(".item");
  const verdict = { a: "approve", r: "reject", d: "defer", u: "" }[key];
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (key !== "Enter") return;
    inTurn(() => one("#finish")?.click());
  } else if (key === "j" || key === "k") move(item, key === "j" ? 1 : -1);
  else if (key === "?") one("#keys")?.toggleAttribute("open");
  else if (key === "e" && item) edit(item);
  else if (verdict === undefined || event.repeat) return;
  else if (!item) move(null, 1);
  else {
    decide([item], () => verdict);
    if (verdict) move(item, 1);
  }
  event.preventDefault();
});

one("#finish")?.addEventListener("click", ({ target }) => {
  // After any save that is under way.
  lastTurn.then(() => warnOfUnsaved() || target.disabled || keeper.finish(target));
});

one("#exported")?.addEventListener("click", async ({ target }) => {
  if (target.value === "close") one("#exported").close();
  if (target.value !== "copy") return;
  const field = one("#exported textarea");
  field.select();
  const copied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected: copy it by hand";
});

keeper.start();
showProgress();
