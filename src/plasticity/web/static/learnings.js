// Filtering, editing and retiring learnings.
"use strict";

const FILTER_DELAY = 200;
const filters = one("#filters");
const addressOfFilters = () => `/learnings?${new URLSearchParams(new FormData(filters))}`;

async function filter() {
  const address = addressOfFilters();
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return filters.submit(); // The browser then shows what is wrong.
  const page = parsed(await response.text());
  if (address !== addressOfFilters()) return;
  const results = one("#results", page);
  const editing = unsavedEditors().map((form) => form.closest(".learning"));
  for (const row of editing) {
    const fresh = all(".learning", results).find((other) => other.dataset.id === row.dataset.id);
    if (fresh) fresh.replaceWith(row);
    else results.prepend(row);
  }
  if (editing.length) toast("Your edit is not saved, so it stays in view.");
  one("#results").replaceWith(results);
  history.replaceState(null, "", address);
}

let filterTimer;
filters?.addEventListener("input", () => {
  clearTimeout(filterTimer);
  filterTimer = setTimeout(filter, FILTER_DELAY);
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".learning button")) return;
  const row = target.closest(".learning");
  const { id, hash } = row.dataset;
  if (target.value === "retire" && !warnOfUnsaved()) {
    submitOnce(target, "/learnings/retire", () => ({ id, hash }));
  }
  if (target.value === "edit") {
    openEditor(one(".editor", row), {
      check: (source, replay) => post("/learnings/check", { id, hash, source, replay }),
      async save(source) {
        const answer = await post("/learnings/edit", { id, hash, source });
        one(".editor", row).hidden = true;
        showReceipt(answer);
      },
    });
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea") || !filters) return;
  event.preventDefault();
  filters.elements.q.focus();
});
