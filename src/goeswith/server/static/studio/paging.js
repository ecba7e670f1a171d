// Long lists. The address says how much of one is shown, so nothing is ever listed twice.

import { html } from "../vendor/preact.js";
import { address, change } from "./address.js";
import { Button } from "./controls.js";

const MOST_PAGES = 100;

// Where each page that is shown starts.
export function useOffsets(size, total) {
  const pages = Math.ceil(Math.min(+address.use().get("shown") || size, total || 1) / size);
  return Array.from({ length: Math.max(1, Math.min(pages, MOST_PAGES)) }, (_, n) => n * size);
}

export function More({ size, total }) {
  const shown = useOffsets(size, total).length * size;
  const more = ({ currentTarget }) => {
    // The focus moves to the last that was shown, so that Tab goes on with the new ones.
    const last = currentTarget.previousElementSibling.lastElementChild;
    last?.querySelector("a")?.focus({ preventScroll: true });
    change({ shown: shown + size });
  };
  return shown < total && html`<${Button} kind="more" onClick=${more}>Show more<//>`;
}

// `Page` is given each part of `entries` in turn, and draws list items.
export function Paged({ entries, size, kind, Page, ...rest }) {
  return html`<ul class=${kind}>
      ${useOffsets(size, entries.length).map(
        (offset) =>
          html`<${Page}
            key=${offset}
            entries=${entries.slice(offset, offset + size)}
            ...${rest}
          />`,
      )}
    </ul>
    <${More} size=${size} total=${entries.length} />`;
}
