// The rules page: choosing a project, and taking its checks to the digest.
"use strict";

one("#project")?.addEventListener("change", ({ target }) =>
  location.assign(`/rules?${new URLSearchParams({ project: target.value })}`),
);

one("#enforce")?.addEventListener("click", () =>
  inTurn(async () => {
    await post(`/rules/enforce${location.search}`);
    location.assign("/");
  }),
);
