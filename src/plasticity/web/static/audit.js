// Marking the audit's candidates.
"use strict";

for (const button of all(".sampled button")) {
  button.addEventListener("click", () =>
    inTurn(async () => {
      const row = button.closest(".sampled");
      const mark = { key: row.dataset.key, real: button.value === "approve" };
      const { html } = await post("/audit/marks", mark);
      all("button", row).forEach((one) => one.setAttribute("aria-pressed", one === button));
      one("#report").replaceChildren(...parsed(html).body.childNodes);
    }),
  );
}
