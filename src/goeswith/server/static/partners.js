// For each slot, the sketch of the ideal partner and the best matches with their reasons.

import { ask, get } from "./api.js";
import { SLOT_NAMES, card, el, fill, note } from "./dom.js";

const SHOWN = 5;

export function partners(shop, query, photo, wear) {
  const section = el("div", { class: "partners" });
  fill(section, async () => {
    const { matches } = await get("match", { ...query, k: SHOWN }, photo);
    const rows = Object.keys(SLOT_NAMES).flatMap((slot) => {
      const own = matches.filter((match) => match.slot === slot);
      const first = own.length && shop.can_sketch ? sketch({ ...query, slot }, photo) : null;
      const row = el(
        "ul",
        { class: "row" },
        first,
        own.map((match) => matchCard(match, wear)),
      );
      return own.length
        ? el("section", { "data-slot": slot }, el("h2", {}, SLOT_NAMES[slot]), row)
        : [];
    });
    return rows.length ? rows : note("Nothing in stock goes with this piece.");
  });
  return section;
}

function sketch(query, photo) {
  const image = el("img", { class: "picture waiting", alt: `A sketch of the ideal ${query.slot}` });
  const tile = el(
    "li",
    { class: "card sketch" },
    image,
    el("span", { class: "caption" }, "The ideal one, sketched"),
  );
  ask("sketch", query, photo)
    .then((response) => response.blob())
    .then((blob) => {
      image.onload = () => URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(blob);
      image.classList.remove("waiting");
    })
    .catch(() => tile.remove());
  return tile;
}

function matchCard(match, wear) {
  const line = (reason) => {
    const share = reason.share.toLocaleString(undefined, {
      style: "percent",
      signDisplay: "always",
    });
    return el("li", {}, reason.text, !reason.share ? null : el("span", {}, share));
  };
  const reasons = match.reasons.filter(
    (reason) => reason.kind === "outfit" || Math.abs(reason.share) >= 0.01,
  );
  const why = el(
    "details",
    {},
    el("summary", {}, reasons[0]?.text ?? "Why"),
    el("ul", { class: "reasons" }, reasons.map(line)),
  );
  const add =
    wear &&
    el(
      "button",
      { class: "quiet", "aria-label": `Wear ${match.label}`, onclick: () => wear(match) },
      "Wear it",
    );
  return card(match, why, add);
}
