// What is on screen lives in the address's fragment, whose first name is the page's. What is too
// bulky to share, and the scroll position, live in the history's entry.

import { shared } from "./shared.js";

const RESTORE_MS = 5000;
const read = () => new URLSearchParams(location.hash.slice(1));
export const address = shared(read());
export const visit = shared(0); // counts the moves that start a page afresh

export const encoded = (values) =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) =>
      [value]
        .flat()
        .filter((one) => one != null && one !== "")
        .map((one) => [name, one]),
    ),
  ).toString();

export const link = (page, values = {}) => `#${[page, encoded(values)].filter(Boolean).join("&")}`;
export const itemLink = (id, values) => link(null, { item: id, ...values });
export const lookLink = (ids, values) => link(null, { look: ids, ...values });

// This page's address, with some values changed.
export function changed(values) {
  const now = address.get();
  const all = Object.fromEntries([...now.keys()].map((name) => [name, now.getAll(name)]));
  const [first, value] = [...now][0] ?? [];
  return link(value === "" ? first : null, { ...all, ...values });
}

function replace(href) {
  history.replaceState(history.state, "", href);
  address.set(read());
}

export const change = (values) => replace(changed(values));
export const startAt = (page) => replace(link(page));

export function go(href) {
  keepScroll();
  location.hash = href;
}

export const recall = (name) => history.state?.[name];
export const remember = (name, value) =>
  history.replaceState({ ...history.state, [name]: value }, "");

let restoring = null;
const keepScroll = () => restoring || remember("scroll", scrollY);

// The page fills in over several answers, so follow it down until it is long enough.
function restoreScroll() {
  const top = recall("scroll") ?? 0;
  const watcher = new ResizeObserver(() => scrollTo({ top }));
  stopRestoring();
  scrollTo({ top });
  if (!top) return;
  restoring = { watcher, timer: setTimeout(stopRestoring, RESTORE_MS) };
  watcher.observe(document.body);
}

function stopRestoring() {
  restoring?.watcher.disconnect();
  clearTimeout(restoring?.timer);
  restoring = null;
}

export function followHistory() {
  let pause;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    clearTimeout(pause);
    address.set(read());
    // A tab keeps its page, and so the focus.
    if (!document.activeElement.matches(".chips a")) visit.set(visit.get() + 1);
    restoreScroll();
  });
  addEventListener("scroll", () => {
    clearTimeout(pause);
    pause = setTimeout(keepScroll, 400); // Safari allows 100 writes in 30 seconds
  });
  for (const kind of ["wheel", "pointerdown", "keydown"])
    addEventListener(kind, stopRestoring, true);
  addEventListener("click", (event) => event.target.closest("a") && keepScroll(), true);
  addEventListener("beforeunload", keepScroll);
  restoreScroll();
}
