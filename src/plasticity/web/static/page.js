// What every page needs: requests, one-line messages, and buttons that post.
"use strict";

const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// A paragraph with `backticks` set as code.
function prose(text, className) {
  const paragraph = element("p", "", className);
  paragraph.append(...text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? element("code", part) : part)));
  return paragraph;
}

// Only for HTML that the server's templates have escaped.
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

let toastTimer;
function toast(text) {
  one("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (one("#toast").textContent = ""), 6000);
}

async function post(path, body = {}) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": one("[name=csrf-token]").content },
    body: JSON.stringify(body),
  }).catch(() => null);
  if (!response) throw new Error("The page has stopped. Start it again with: plasticity review --web");
  const answer = await response.json().catch(() => ({ problem: response.statusText }));
  if (!response.ok) throw new Error(answer.problem);
  return answer;
}

// Changes run one after another, so that quick taps reach the server in the order they were made.
let lastTurn = Promise.resolve();
function inTurn(change) {
  lastTurn = lastTurn.then(change).catch((error) => toast(error.message));
  return lastTurn;
}

function showReceipt({ receipt }) {
  const query = new URLSearchParams(location.search);
  if (receipt) query.set("receipt", receipt);
  location.assign(`${location.pathname}?${query}`);
}

// The button stays disabled on success, as the page is then on its way out.
function submitOnce(button, path, body = () => ({})) {
  button.disabled = true;
  return inTurn(async () => {
    try {
      showReceipt(await post(path, body()));
    } catch (error) {
      button.disabled = false;
      throw error;
    }
  });
}

// Shows a long list some rows at a time.
function paginate(list) {
  const [rows, size] = [[...list.children], Number(list.dataset.paged)];
  if (rows.length <= size) return;
  const [earlier, later] = ["Previous", "Next"].map((words) => element("button", words));
  const [pager, place] = [element("div", "", "buttons pager"), element("span", "", "muted small")];
  const show = (start) => {
    rows.forEach((row, position) => (row.hidden = position < start || position >= start + size));
    place.textContent = `${start + 1}–${Math.min(start + size, rows.length)} of ${rows.length}`;
    for (const [button, to] of [[earlier, start - size], [later, start + size]]) {
      button.disabled = to < 0 || to >= rows.length;
      button.onclick = () => {
        show(to);
        list.scrollIntoView();
      };
    }
  };
  pager.append(earlier, place, later);
  list.after(pager);
  show(0);
}
all("[data-paged]").forEach(paginate);

for (const button of all("[data-post]")) {
  button.addEventListener("click", () => submitOnce(button, button.dataset.post));
}

one("#stop")?.addEventListener("click", () =>
  inTurn(async () => {
    await post("/stop");
    const goodbye = element("section", "", "empty");
    goodbye.append(element("h1", "The page is closed"), element("p", "Your decisions are saved."));
    one("main").replaceChildren(goodbye);
    all(".top nav, #stop").forEach((control) => control.remove());
  }),
);
