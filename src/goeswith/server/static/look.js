// A look built around one piece: lock, swap and restyle while its rating follows.

import { get, withToken } from "./api.js";
import { SLOT_NAMES, card, el, fill, money, note, reporting, toast } from "./dom.js";

const ORDER = Object.keys(SLOT_NAMES);
const REMEMBERED = 60; // pieces that were turned down, and are not offered again
const ids = (items) => items.map((item) => item.id);

export class Look {
  node = el("section", { class: "look", "aria-label": "The look" });
  #pieces;
  #locked;
  #declined = [];

  constructor(anchor, clashes) {
    this.clashes = clashes;
    this.anchor = anchor;
    this.#pieces = [anchor];
    this.#locked = new Set([anchor.id]);
    this.#change(() => this.#restyle());
  }

  wear(item) {
    this.#change(async () => {
      const clashing = this.clashes[item.slot];
      const stays = (piece) => piece.id !== item.id && !clashing.includes(piece.slot);
      this.#pieces = [...this.#pieces.filter(stays), item];
      this.#locked.add(item.id);
    });
    this.node.scrollIntoView({ block: "center" });
  }

  // Offer something that has not been turned down; when there is nothing left, start over.
  async #fresh(leaving, find) {
    this.#declined = [...this.#declined, ...ids(leaving)].slice(-REMEMBERED);
    const found = await find(this.#declined);
    if (found) return found;
    this.#declined = ids(leaving);
    return find(this.#declined);
  }

  async #restyle() {
    const kept = this.#pieces.filter((piece) => this.#locked.has(piece.id));
    const leaving = this.#pieces.filter((piece) => !kept.includes(piece));
    const look = await this.#fresh(
      leaving,
      async (exclude) => (await get("complete", { item: ids(kept), exclude, k: 1 })).looks[0],
    );
    if (look) this.#pieces = look.items;
    else if (leaving.length) toast("There is no other whole look with these pieces.");
  }

  async #swap(piece) {
    const rest = this.#pieces.filter((other) => other !== piece);
    const query = { item: ids(rest), slot: piece.slot, k: 1 };
    const other = await this.#fresh(
      [piece],
      async (exclude) => (await get("match", { ...query, exclude })).matches[0],
    );
    if (other) this.#pieces = [...rest, other];
    else toast("There is nothing else to swap it for.");
  }

  #change(action) {
    fill(this.node, async () => {
      await action();
      this.#pieces.sort((a, b) => ORDER.indexOf(a.slot) - ORDER.indexOf(b.slot));
      if (this.#pieces.length < 2)
        return note("The catalogue has nothing in stock to build a look with.");
      return this.#view(await get("rate", { item: ids(this.#pieces) }));
    });
  }

  #view(rating) {
    const prices = this.#pieces.map((piece) => piece.price);
    const total = prices.includes(null) ? null : money(prices.reduce((a, b) => a + b));
    const save = async () => {
      await withToken("POST", "outfits", { items: ids(this.#pieces) });
      toast("Look saved. The next training will learn from it.");
    };
    const percent = Math.min(99, Math.floor(rating.percentile));
    return [
      el("h2", {}, "The look"),
      el(
        "ul",
        { class: "pieces" },
        this.#pieces.map((piece) => this.#piece(piece, rating)),
      ),
      ...rating.reasons
        .filter((reason) => ["clash", "missing"].includes(reason.kind))
        .map((reason) => el("p", { class: "muted" }, reason.text)),
      el(
        "div",
        { class: "verdict" },
        el(
          "p",
          { class: "rating", "aria-live": "polite", "data-score": rating.score },
          el("strong", {}, `${percent}`),
          "of 100",
          total && ` · ${total}`,
        ),
        el(
          "button",
          {
            class: "outlined",
            "data-focus": "restyle",
            onclick: () => this.#change(() => this.#restyle()),
          },
          "Restyle",
        ),
        el("button", { class: "filled", onclick: reporting(save) }, "Save look"),
      ),
    ];
  }

  #piece(piece, rating) {
    const weakest =
      rating.swap && rating.weakest === piece.id && el("span", { class: "flag" }, "Weakest");
    if (piece.id === this.anchor.id)
      return card(piece, el("span", { class: "controls muted" }, "Your pick"));
    const locked = this.#locked.has(piece.id);
    const button = (text, action, more) =>
      el(
        "button",
        {
          class: "quiet",
          "data-focus": `${text} ${piece.slot}`,
          "aria-label": `${text} ${piece.label}`,
          onclick: () => this.#change(action),
          ...more,
        },
        text,
      );
    const toggle = async () => this.#locked[locked ? "delete" : "add"](piece.id);
    const drop = async () => (this.#pieces = this.#pieces.filter((other) => other !== piece));
    const optional = !["top", "bottom", "dress"].includes(piece.slot) && this.#pieces.length > 2;
    const controls = [
      button("Lock", toggle, { "aria-pressed": String(locked) }),
      button("Swap", () => this.#swap(piece), { disabled: locked }),
      optional && button("Drop", drop, { disabled: locked }),
    ];
    return card(piece, el("span", { class: "controls" }, controls), weakest);
  }
}
