// Which page to show. The address's fragment holds the state, so Back and bookmarks work.

import { get } from "./api.js";
import { browse } from "./browse.js";
import { fill } from "./dom.js";
import { itemPage, photoPage } from "./piece.js";
import { reportPage } from "./report.js";

const view = document.getElementById("view");
const search = document.getElementById("search");
const chooser = document.getElementById("photo");
let photo = null;

function draw() {
  const state = new URLSearchParams(location.hash.slice(1));
  if (document.activeElement !== search.q) search.q.value = state.get("q") ?? "";
  return fill(view, async () => {
    const shop = await get("shop");
    document.getElementById("notice").textContent = shop.notice;
    if (state.has("report")) return reportPage();
    if (state.has("item")) return itemPage(shop, state.get("item"), draw);
    return state.has("photo") && photo
      ? photoPage(shop, photo)
      : browse(shop, state.get("q"), state.get("slot"));
  });
}

function matchPhoto(file) {
  if (!file) return;
  photo = file;
  chooser.value = "";
  location.hash = `photo=${Date.now()}`;
}

addEventListener("hashchange", async () => {
  await draw();
  scrollTo({ top: 0, behavior: "instant" });
  if (document.activeElement !== search.q) view.focus({ preventScroll: true });
});
search.addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = new URLSearchParams({ q: search.q.value });
});
document.getElementById("choose-photo").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => matchPhoto(chooser.files[0]));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  matchPhoto(event.dataTransfer.files[0]);
});
draw();
