// The server renders everything. This script swaps in what changed and posts what the visitor does.

const byId = (id) => document.getElementById(id);
const dialog = byId("dialog");
const modal = byId("modal");

// The HTML that each child of a region arrived as, to tell whether it has changed.
const source = new WeakMap();
// Controls that the visitor has typed in, kept across updates and under pushed modals.
const touched = new Map();

function controlKey(control) {
  const field = control.querySelector("[name]");
  return field && `${control.closest("[data-view]")?.dataset.view} ${field.type} ${field.name}`;
}

// keepTyped puts what the visitor entered into a block that is about to be shown.
function keepTyped(block) {
  for (const control of block.querySelectorAll(".control")) {
    const old = touched.get(controlKey(control));
    if (!old) continue;
    const chosen = valuesOf(old);
    for (const field of control.querySelectorAll("[name]")) {
      if (field.type === "file") field.files = old.querySelector("[name]").files;
      else if (isTick(field)) field.checked = chosen.includes(field.value);
      else field.value = chosen[0];
    }
  }
}

const isTick = (field) => field.type === "checkbox" || field.type === "radio";

function valuesOf(control) {
  return [...control.querySelectorAll("[name]")].filter((f) => !isTick(f) || f.checked).map((f) => f.value);
}

const gapBelow = (list) => list.scrollHeight - list.scrollTop - list.clientHeight;

// patch makes a region hold html. Children that are unchanged are left alone.
function patch(region, html) {
  const atEnd = gapBelow(region) < 80;
  const focused = document.activeElement;
  const incoming = document.createElement("template");
  incoming.innerHTML = html;
  const old = Map.groupBy(region.children, (child) => source.get(child));
  const next = [...incoming.content.children].map((child) => {
    const same = old.get(child.outerHTML)?.shift();
    if (same) return same;
    source.set(child, child.outerHTML);
    keepTyped(child);
    return child;
  });
  for (const child of [...old.values()].flat()) child.remove();
  next.forEach((child, i) => region.children[i] === child || region.insertBefore(child, region.children[i] ?? null));
  if (focused !== document.activeElement) refocus(focused);
  if (atEnd && region.matches(".chat")) region.scrollTop = region.scrollHeight;
}

function refocus(old) {
  const field = old.id && byId(old.id);
  if (!field) return;
  field.focus();
  if (old.selectionStart != null) field.setSelectionRange(old.selectionStart, old.selectionEnd);
}

// followPicture keeps a list at its end when a picture arrives and makes it longer.
function followPicture({ target }) {
  const list = target.closest?.(".chat");
  if (list && gapBelow(list) < target.height + 80) list.scrollTop = list.scrollHeight;
}

// markUnread flags the conversations with messages newer than this tab has shown.
function markUnread() {
  for (const link of document.querySelectorAll("nav [data-latest]")) {
    if (link.ariaCurrent) sessionStorage[link.search] = link.dataset.latest;
    link.classList.toggle("unread", link.dataset.latest > (sessionStorage[link.search] ?? ""));
  }
}

let shownView;
function showModal() {
  const view = modal.elements.view?.value;
  if (!view) {
    dialog.close();
    touched.clear();
  } else if (view !== shownView) {
    if (!dialog.open) dialog.showModal();
    modal.querySelector(".input :is(textarea, input[type=text])")?.focus({ preventScroll: true });
    dialog.scrollTop = 0;
  }
  shownView = view;
  if (submitted) modal.querySelector(".invalid")?.scrollIntoView({ block: "center" });
}

let toastTimer;
function toast(text) {
  const box = byId("toast");
  box.textContent = text[0].toUpperCase() + text.slice(1);
  box.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), 6000);
}

const stopped = "The playground has stopped. Start it again and open its new address.";

async function post(path, body, fields = {}) {
  for (const [name, value] of Object.entries(fields)) {
    for (const one of [value ?? []].flat()) body.append(name, one);
  }
  const response = await fetch(path, { method: "POST", body }).catch(() => null);
  if (!response?.ok) toast(response ? await response.text() : stopped);
  return response?.ok;
}

function confirmed(control) {
  const question = control.querySelector("template");
  if (!question) return true;
  const box = byId("confirm");
  box.replaceChildren(question.content.cloneNode(true));
  box.returnValue = "";
  box.onclick = ({ target }) => target.matches("button") && box.close(target.value);
  box.showModal();
  return new Promise((resolve) => (box.onclose = () => resolve(box.returnValue === "yes")));
}

async function press(control, choice) {
  const where = control.closest("[data-ts], [data-view]").dataset;
  const body = modal.contains(control) ? new FormData(modal) : new FormData();
  if (await confirmed(control)) await post("/press", body, { ...control.dataset, ...where, choice });
}

const closeModal = () => post("/close", new FormData(modal));

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(target)) menu.open = false;
  }
  const button = target.closest("button, a.button");
  const control = button?.closest("[data-element]");
  if (control) {
    press(control, button.value || []);
  } else if (button?.matches("[data-close]")) {
    closeModal();
  } else if (button?.matches("[data-shortcut]")) {
    post("/shortcut", new FormData(), button.closest("[data-ts]").dataset);
  } else if (button?.matches(".suggestion")) {
    const box = document.querySelector("main textarea");
    box.value = button.value;
    box.focus();
  }
});

document.addEventListener("input", ({ target }) => {
  submitted = false;
  const control = target.closest("#modal .control");
  if (control) touched.set(controlKey(control), control);
});

document.addEventListener("change", ({ target }) => {
  const control = target.closest("[data-element]");
  if (control) press(control, valuesOf(control));
  if (target.matches(".attach input")) {
    target.form.querySelector("output").value = [...target.files].map((f) => f.name).join(", ");
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches(".composer textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

// submitted is set from a submission until the next keystroke: while it is, problems are scrolled to.
let submitted = false;
document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  submitted = true;
  const sent = await post(form.getAttribute("action"), new FormData(form));
  form.ariaBusy = null;
  if (form === modal) {
    showModal();
  } else if (sent) {
    form.reset();
    form.previousElementSibling.scrollTop = form.previousElementSibling.scrollHeight;
  }
});

dialog.addEventListener("cancel", (event) => {
  if (event.target !== dialog) return; // a file chooser was dismissed
  event.preventDefault();
  closeModal();
});

// A browser allows few connections to one host, so only a page in view listens.
let events;
function listen() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("/events" + location.search);
  events.onerror = () => toast(stopped);
  events.onmessage = ({ data }) => {
    waiting.set(...JSON.parse(data));
    if (!pressing) showWaiting();
  };
}

// Updates wait while a button is held down: replacing it then would swallow the click.
const waiting = new Map();
let pressing = false;

function showWaiting() {
  pressing = false;
  for (const [region, html] of waiting) patch(byId(region), html);
  if (waiting.has("modal")) showModal();
  waiting.clear();
  markUnread();
}

document.addEventListener("pointerdown", ({ target, button }) => (pressing = button === 0 && !!target.closest("button, a")));
for (const release of ["pointerup", "pointercancel"]) document.addEventListener(release, () => setTimeout(showWaiting));

for (const child of document.querySelectorAll(":is(#nav, #feed, #thread, #modal) > *")) source.set(child, child.outerHTML);
for (const list of document.querySelectorAll(".chat")) list.scrollTop = list.scrollHeight;
document.addEventListener("load", followPicture, true);
addEventListener("beforeunload", () => events && (events.onerror = null));
document.addEventListener("visibilitychange", listen);
showModal();
listen();
