// The pages of one stored item and of an uploaded photo.

import { get, withToken } from "./api.js";
import { SLOT_NAMES, el, linkTo, money, note, picture, reporting, toast } from "./dom.js";
import { Look } from "./look.js";
import { partners } from "./partners.js";

function slotChoice(options, chosen, onchange) {
  const select = el(
    "select",
    { onchange, "data-focus": "slot" },
    options.map(([value, name]) => el("option", { value, selected: value === chosen }, name)),
  );
  return el("label", { class: "muted" }, "Filed under ", select);
}

export async function itemPage(shop, id, redraw) {
  const item = await get("item", { item: id });
  const refile = async (event) => {
    await withToken("PATCH", "items", { id: item.id, slot: event.target.value }).finally(redraw);
    toast("Slot corrected.");
  };
  const hero = el(
    "div",
    { class: "hero" },
    picture(item),
    el("h1", {}, item.label),
    el(
      "p",
      { class: "muted" },
      [item.brand, money(item.price), !item.in_stock && "Sold out"].filter(Boolean).join(" · "),
    ),
    slotChoice(Object.entries(SLOT_NAMES), item.slot, reporting(refile)),
  );
  if (item.slot === "other")
    return layout(hero, note("This is filed as not worn. If that is wrong, choose its slot."));
  const look = new Look(item, shop.clashes);
  return layout(
    hero,
    look.node,
    partners(shop, { item: item.id }, null, (match) => look.wear(match)),
  );
}

export function photoPage(shop, photo) {
  const results = el("div");
  let slot = null;
  const show = () => results.replaceChildren(partners(shop, { query_slot: slot }, photo));
  const choose = (event) => {
    slot = event.target.value || null;
    show();
  };
  const keep = async () => {
    const id = `${photo.name} ${new Date().toISOString()}`;
    await withToken("POST", "items", { id, slot, photo: await base64(photo) });
    location.hash = linkTo({ id });
  };
  const options = [["", "What it looks like"], ...Object.entries(SLOT_NAMES).slice(0, -1)];
  const onerror = (event) =>
    event.target.replaceWith(el("span", { class: "picture blank" }, photo.name));
  const hero = el(
    "div",
    { class: "hero" },
    el("img", { class: "picture", src: URL.createObjectURL(photo), alt: "", onerror }),
    el("h1", {}, "Your photo"),
    slotChoice(options, "", choose),
    el("button", { class: "outlined", onclick: reporting(keep) }, "Add it and build a look"),
  );
  show();
  return layout(hero, results);
}

const layout = (hero, ...rest) =>
  el("div", { class: "piece" }, hero, el("div", { class: "beside" }, rest));

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.onerror = () => reject(new Error("The photo cannot be read."));
    reader.readAsDataURL(file);
  });
}
