// The source view: bring the quote into sight, and turn a selection into a place in the text.
"use strict";

const desk = document.querySelector(".desk");
const picture = desk.querySelector("img");
const chooser = document.querySelector(".selection");

function showMark() {
  const mark = desk.querySelector(".decided") ?? desk.querySelector(".value") ?? desk.querySelector(".quote");
  if (!mark) return;
  const [at, frame] = [mark.getBoundingClientRect(), desk.getBoundingClientRect()];
  if (at.bottom > frame.bottom - 80) desk.scrollTop += at.top - frame.top - frame.height / 3;
  if (at.right > frame.right) desk.scrollLeft += at.left - frame.left - frame.width / 2;
}

function showPicture() {
  // A till receipt at full width would show only a few lines.
  picture.parentElement.classList.toggle("narrow", picture.naturalHeight > 1.7 * picture.naturalWidth);
  if (picture.naturalWidth) return showMark();
  picture.parentElement.hidden = true;
  document.getElementById("no-picture").hidden = false;
}

if (!picture) showMark();
else if (picture.complete) showPicture();
else for (const outcome of ["load", "error"]) picture.addEventListener(outcome, showPicture);

document.getElementById("zoom")?.addEventListener("click", ({ target }) => {
  target.ariaPressed = picture.parentElement.classList.toggle("enlarged");
  desk.scrollTo(0, 0);
  showMark();
});

// Turning the page loads it anew, so what was filled in waits in this tab until it is sent.
const drafted = [...document.querySelectorAll(".decide :is(input, textarea, select)")].filter(
  (field) => !["csrf", "seen"].includes(field.name),
);
const draftName = [location.pathname, document.querySelector("[name=seen]")?.value].join();
const draft = JSON.parse(sessionStorage.getItem("draft"));
const shownPage = document.querySelector(".selection [name=page]")?.value;
const nameOf = (field) => [field.form.id, field.name, field.ariaLabel, field.type === "radio" && field.value].join();
sessionStorage.removeItem("draft");
if (draft?.name === draftName) {
  for (const field of drafted.filter((each) => nameOf(each) in draft.fields)) {
    field[field.type === "radio" ? "checked" : "value"] = draft.fields[nameOf(field)];
    if (field.name === "cells" && field.value) field.closest("details").open = true;
  }
}
let submitted = false;
addEventListener("submit", ({ target }) => (submitted = target.matches(".decide")));
addEventListener("pagehide", () => {
  const fields = drafted.map((field) => [nameOf(field), field.type === "radio" ? field.checked : field.value]);
  if (!submitted) sessionStorage.setItem("draft", JSON.stringify({ name: draftName, fields: Object.fromEntries(fields) }));
});

if (chooser) {
  // Only a selection belongs to the page on which it was made.
  if (!chooser.querySelector("[name=start]").value) chooser.querySelector("[name=page]").value = shownPage;
  const fields = document.getElementById("decide").elements;
  const output = chooser.querySelector("output");
  const judgement = chooser.querySelector("select");
  const words = [...desk.querySelectorAll(".word")];
  let asked = 0;

  const element = (name, properties, ...children) => {
    const made = Object.assign(document.createElement(name), properties);
    made.append(...children);
    return made;
  };

  // The server's proof says what the words state, so the value is seen before it is signed for.
  async function preview() {
    const turn = ++asked;
    const address = new URL(chooser.dataset.reading, location);
    for (const name of ["page", "start", "end"]) address.searchParams.set(name, fields[name].value);
    if (!fields.start.value) address.searchParams.set("words", fields.words.value);
    if (judgement) address.searchParams.set("value", judgement.value);
    const response = await fetch(address);
    const { readings, note, words } = response.ok ? await response.json() : { readings: [], note: "Reload the page." };
    if (turn !== asked) return;
    if (fields.start.value) fields.words.value = words ?? "";
    const shown = readings.map(({ value, shown }) => {
      const text = element("strong", {}, shown);
      if (readings.length === 1) return element("span", {}, "Reads as ", text);
      return element("label", {}, element("input", { type: "radio", name: "value", value }), " ", text);
    });
    output.replaceChildren(...shown, ...(note ? [element("span", { className: "why" }, note)] : []));
  }

  function choose(start, end) {
    fields.page.value = shownPage;
    fields.start.value = start;
    fields.end.value = end;
    document.querySelector("[name=choice][value=select]").checked = true;
    preview();
  }

  function paint(start, end) {
    for (const word of words) {
      word.classList.toggle("chosen", word.dataset.at >= start && word.dataset.end <= end);
    }
  }

  let pause;
  fields.words.addEventListener("input", () => {
    fields.start.value = fields.end.value = "";
    fields.page.value = shownPage;
    paint(0, 0);
    CSS.highlights?.clear();
    clearTimeout(pause);
    pause = setTimeout(preview, 250);
  });
  judgement?.addEventListener("change", preview);
  if (fields.start.value || fields.words.value) preview();

  // On a picture, a drag takes the words from the first that it touches to the last.
  let first, span;
  desk.addEventListener("pointerdown", (event) => {
    first = span = null;
    if (event.button === 0) extend(event);
  });
  desk.addEventListener("pointerover", (event) => event.buttons === 1 && extend(event));
  function extend({ target }) {
    if (!target.matches(".word") || !selecting()) return;
    first ??= target;
    const [a, b] = [first.dataset, target.dataset];
    span = [Math.min(a.at, b.at), Math.max(a.end, b.end)];
    paint(...span);
  }

  // The server counts characters, where a browser counts UTF-16 units.
  function offset(piece, node, units) {
    const before = document.createRange();
    before.selectNodeContents(piece);
    before.setEnd(node, units);
    return Number(piece.dataset.at) + [...before.toString()].length;
  }

  function selectedText() {
    const selection = getSelection();
    if (selection.isCollapsed || !desk.contains(selection.anchorNode)) return null;
    const range = selection.getRangeAt(0);
    const pieces = [...desk.querySelectorAll("[data-at]")].filter((each) => range.intersectsNode(each));
    if (!pieces.length) return null;
    const [head, tail] = [pieces[0], pieces.at(-1)];
    CSS.highlights?.set("chosen", new Highlight(range.cloneRange()));
    return [
      head.contains(range.startContainer) ? offset(head, range.startContainer, range.startOffset) : offset(head, head, 0),
      tail.contains(range.endContainer) ? offset(tail, range.endContainer, range.endOffset) : offset(tail, tail, 1),
    ];
  }

  // Someone who has chosen to accept or reject may click on the page just to read it.
  const selecting = () => !document.querySelector("[name=choice]:checked:not([value=select])");

  function finish() {
    if (!selecting()) return;
    const chosen = picture ? span : selectedText();
    first = span = null;
    if (chosen) choose(...chosen);
  }
  document.addEventListener("pointerup", (event) => event.target.closest(".panel") || finish());
  document.addEventListener("keyup", (event) => event.key === "Shift" && !event.target.form && finish());
}
