// Building blocks. Text only ever enters the page as text nodes.

import { thumbnail } from "./api.js";

export const SLOT_NAMES = {
  top: "Tops",
  bottom: "Bottoms",
  dress: "Dresses",
  outerwear: "Outerwear",
  shoes: "Shoes",
  bag: "Bags",
  accessory: "Accessories",
  other: "Not worn",
};

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

export const linkTo = (item) => `#${new URLSearchParams({ item: item.id })}`;
export const money = (amount) =>
  amount == null
    ? null
    : amount.toLocaleString(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function picture(item) {
  const blank = el("span", { class: "picture blank" }, "No photo");
  if (!item.has_photo) return blank;
  const onerror = (event) => event.target.replaceWith(blank);
  return el("img", {
    class: "picture",
    src: thumbnail(item.id),
    alt: "",
    loading: "lazy",
    onerror,
  });
}

export function card(item, ...below) {
  const price = item.in_stock ? money(item.price) : "Sold out";
  const caption = el(
    "span",
    { class: "caption" },
    el("span", { class: "name" }, item.label),
    el("span", { class: "muted" }, price),
  );
  return el(
    "li",
    { class: "card", "data-id": item.id },
    el("a", { href: linkTo(item) }, picture(item), caption),
    below,
  );
}

export const note = (text) => el("p", { class: "note" }, text);

// Show placeholders in `target` until `load` gives its content, or say what went wrong.
export async function fill(target, load) {
  const turn = (target.turn = Symbol());
  target.setAttribute("aria-busy", "true");
  if (!target.hasChildNodes()) {
    target.append(
      el(
        "div",
        { class: "grid" },
        Array.from({ length: 4 }, () => el("span", { class: "picture waiting" })),
      ),
    );
  }
  let content;
  try {
    content = await load();
  } catch (error) {
    const retry = el(
      "button",
      { class: "outlined", onclick: () => fill(target, load) },
      "Try again",
    );
    content = el("div", { class: "note", role: "alert" }, el("p", {}, error.message), retry);
  }
  if (target.turn !== turn) return; // a later request has taken over
  const focused = target.contains(document.activeElement) && document.activeElement.dataset.focus;
  target.replaceChildren(...[content].flat());
  target.removeAttribute("aria-busy");
  if (focused) target.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus();
}

let toastTimer;
export function toast(text) {
  const node = document.getElementById("toast");
  node.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (node.textContent = ""), 5000);
}

export const reporting = (action) => (event) =>
  action(event).catch((error) => toast(error.message));
