// The catalogue, with search and a tab for each slot.

import { get } from "./api.js";
import { SLOT_NAMES, card, el, fill, note, reporting } from "./dom.js";

export function browse(shop, q, slot) {
  const tab = (value, name) => {
    const href = `#${new URLSearchParams({ ...(q && { q }), ...(value && { slot: value }) })}`;
    return el("a", { href, "aria-current": value === slot && "page" }, name);
  };
  const results = el("section", { "aria-label": "Items" });
  fill(results, async () => {
    const grid = el("ul", { class: "grid" });
    const loadMore = async () => {
      const page = await get("items", { q, slot, offset: grid.children.length });
      const cards = page.items.map((item) => card(item));
      grid.append(...cards);
      if (grid.isConnected) cards[0]?.querySelector("a").focus({ preventScroll: true });
      more.hidden = grid.children.length >= page.total;
    };
    const more = el(
      "button",
      { class: "outlined more", onclick: reporting(loadMore) },
      "Show more",
    );
    await loadMore();
    return grid.children.length
      ? [grid, more]
      : note(q ? `Nothing matches “${q}”.` : "There is nothing here yet.");
  });
  return [
    el(
      "div",
      { class: "welcome" },
      el("h1", {}, "What goes with it?"),
      el(
        "p",
        { class: "muted" },
        "Pick a piece, or drop a photo of your own anywhere on this page.",
      ),
    ),
    el(
      "nav",
      { class: "tabs", "aria-label": "Slots" },
      tab(null, "All"),
      Object.keys(shop.slots).map((name) => tab(name, SLOT_NAMES[name])),
    ),
    results,
  ];
}
