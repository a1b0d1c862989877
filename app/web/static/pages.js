// What every page shares: the keyboard, filters that apply at once, and claims that unfold.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

// The cookie has taken over from the token, which should stay out of bookmarks and screenshots.
const here = new URL(location);
for (const name of ["token", "saved"]) here.searchParams.delete(name);
history.replaceState(null, "", here);

// On a narrow screen a row is laid out as a card, where each cell shows its column's heading.
for (const table of all("table.rows")) {
  const headings = [...(table.tHead?.rows ?? [])].map((row) =>
    [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.querySelector("select") ? cell.querySelector("span")?.textContent : cell.textContent.trim())),
  );
  for (const cell of table.querySelectorAll("tbody td")) {
    const label = headings.map((row) => row[cell.cellIndex]).filter(Boolean).join(": ");
    if (label) cell.dataset.label = label;
  }
}

let prefix = "";
document.addEventListener("keydown", (event) => {
  const field = event.target.closest("input:not([type=radio], [type=checkbox]), textarea, select");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    (event.target.form ?? document.getElementById("decide"))?.requestSubmit();
  } else if (event.key === "Escape") {
    field?.blur();
    for (const menu of all(".menu[open]")) menu.open = false;
  } else if (!(field || event.ctrlKey || event.metaKey) && event.key.length === 1) {
    const key = prefix + event.key;
    prefix = key === "g" ? "g " : "";
    if (press(key)) event.preventDefault();
  }
});

function press(key) {
  if (key === "j" || key === "k") {
    const rows = all("a.row, .unfold > summary");
    const next = rows.indexOf(document.activeElement) + (key === "j" ? 1 : -1);
    rows[Math.max(next, 0)]?.focus();
    return true;
  }
  const target = all("[data-key]").find((each) => each.dataset.key === key);
  target?.focus();
  target?.click();
  if (target?.name === "choice") {
    target.form.elements[{ select: "words", enter: "entered" }[target.value] ?? "reason"].focus();
  }
  return Boolean(target);
}

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-auto] :is(select, [type=checkbox])")) event.target.form.submit();
});

document.addEventListener("click", (event) => {
  for (const menu of all(".menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
  if (!event.target.closest("a, button, input") && getSelection().isCollapsed) {
    event.target.closest(".rows tr")?.querySelector("a.row")?.click();
  }
});

// A second click would be refused as a stale form, which is safe but puzzling.
for (const form of all("form[method=post]")) {
  let sent = false;
  form.addEventListener("submit", (event) => (sent ? event.preventDefault() : (sent = true)));
  addEventListener("pageshow", () => (sent = false));
}

async function unfold({ target: claim }) {
  if (!claim.open || !claim.dataset.load) return;
  const response = await fetch(claim.dataset.load);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const chain = page.getElementById("unfolded");
  if (chain) claim.querySelector(".unfolded").replaceChildren(...chain.childNodes);
}
document.addEventListener("toggle", unfold, { capture: true });

const waits = all("[data-refresh]").map((each) => Number(each.dataset.refresh) || 1);
if (waits.length) {
  setInterval(() => {
    if (!document.activeElement.matches("input, textarea, select")) location.reload();
  }, 1000 * Math.min(...waits));
}
