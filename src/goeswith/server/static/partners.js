// For each slot, the sketch of the ideal partner and the best matches with their reasons.

import { ask, get } from "./api.js";
import { SLOT_NAMES, card, el, fill, note } from "./dom.js";

const SHOWN = 5;

export function partners(shop, query, photo, wear) {
  const section = el("div", { class: "partners" });
  fill(section, async () => {
    const { matches, guesses } = await get("match", { ...query, k: SHOWN }, photo);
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
    const taken = guesses.map((guess) =>
      el("p", { class: "muted guess" }, `Taken for: ${guess.caption ?? guess.slot} (${guess.slot})`),
    );
    return [...taken, ...(rows.length ? rows : [note("Nothing in stock goes with this piece.")])];
  });
  return section;
}

function sketch(query, photo) {
  const image = el("img", { class: "picture waiting", alt: `A sketch of the ideal ${query.slot}` });
  const caption = el("span", { class: "caption" }, "The ideal one, sketched");
  const tile = el("li", { class: "card sketch" }, image, caption);
  ask("sketch", query, photo)
    .then((response) => {
      const words = JSON.parse(response.headers.get("x-sketch")).caption;
      if (words) caption.textContent = image.alt = `Sketch: ${words}`;
      return response.blob();
    })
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
