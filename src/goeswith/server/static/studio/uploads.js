// Photos on their way in: one to match, kept in this browser, or many to add.

import { go, link } from "./address.js";
import { Failure, write } from "./api.js";
import { say } from "./controls.js";
import { shared } from "./shared.js";

const KEPT_PHOTOS = 10;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Failure("This browser cannot keep a photo."));
  });

async function photos(mode) {
  const opening = indexedDB.open("goeswith");
  opening.onupgradeneeded = () =>
    opening.result.createObjectStore("photos", { autoIncrement: true });
  return (await settled(opening)).transaction("photos", mode).objectStore("photos");
}

// The address names the photo, so that Back and a reload find the right one.
export async function matchPhoto([file]) {
  try {
    const bytes = await file.arrayBuffer(); // Safari's private windows store no files
    const store = await photos("readwrite");
    const key = await settled(store.add(bytes));
    store.delete(IDBKeyRange.upperBound(key - KEPT_PHOTOS));
    go(link(null, { photo: key }));
  } catch (error) {
    say(error.message);
  }
}

export async function keptPhoto(key) {
  const bytes = await settled((await photos()).get(+key || 0));
  if (!bytes) throw new Failure("This browser does not have that photo. Choose it again.");
  return new Blob([bytes]);
}

// What this tab has added. The uploads go on while other pages are looked at.
export const adding = shared({
  ids: JSON.parse(sessionStorage.getItem("added")) ?? [],
  failures: [],
  done: 0,
  total: 0,
});
const note = (changes) => adding.set({ ...adding.get(), ...changes });
let queue = Promise.resolve();

export function addPhotos(files, split) {
  const { done, total } = adding.get();
  note(
    done < total ? { total: total + files.length } : { done: 0, total: files.length, failures: [] },
  );
  for (const file of files) queue = queue.then(() => addPhoto(file, split));
}

async function addPhoto(photo, split) {
  try {
    const { ids } = await write("POST", "photos", { form: { photo, split } });
    note({ ids: [...new Set([...adding.get().ids, ...ids])] });
    sessionStorage.setItem("added", JSON.stringify(adding.get().ids));
  } catch (error) {
    note({ failures: [...adding.get().failures, `${photo.name}: ${error.message}`] });
  }
  note({ done: adding.get().done + 1 });
}

addEventListener("beforeunload", (event) => {
  if (adding.get().done < adding.get().total) event.preventDefault();
});
