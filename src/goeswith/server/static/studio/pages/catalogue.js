// What was read and what to check; and the ways in and out for a shop's data.

import { html, useState } from "../../vendor/preact.js";
import { askRaw, write } from "../api.js";
import {
  Button,
  Confirm,
  Figures,
  FileButton,
  Heading,
  Loaded,
  Problem,
  Progress,
  say,
} from "../controls.js";
import { confirm } from "../deciding.js";
import { isWardrobe, useAction, useAnswer, useCards } from "../hooks.js";
import { Importer } from "../importer.js";
import { Paged } from "../paging.js";
import { Brief, nameOf } from "../pieces.js";
import { SLOTS, capital, count, dayName, dotted } from "../words.js";

const EXAMPLES = 10;
const EVIDENCE = { order: "order", outfit: "outfit", link: "link", click: "often clicked pair" };

export function Catalogue() {
  const answer = useAnswer("summary");
  const { items, source, time } = answer.data ?? {};
  const page = (summary) => html`
    <${Read} ...${summary} />
    <${Concerns} ...${summary} />
    ${!isWardrobe() && html`<${Shop} ...${summary} />`}
    ${summary.can_restore && html`<${Restore} />`}
  `;
  return html`
    <${Heading}
      title="Catalogue"
      about=${answer.data ? dotted(count(items, "piece"), source, time && `read on ${dayName(time)}`) : "…"}
    />
    ${
      !isWardrobe() &&
      html`<section class="panel">
        <h2>Bring it up to date</h2>
        <${Importer} />
      </section>`
    }
    <${Loaded} answer=${answer} tiles="0">${page}<//>
  `;
}

function Read({ slots, wearers, worlds }) {
  const figures = Object.entries(slots).map(([slot, number]) => [
    SLOTS[slot],
    number.toLocaleString(),
  ]);
  const listed = (counts) =>
    dotted(
      ...Object.entries(counts).map(
        ([name, number]) => `${capital(name)} ${number.toLocaleString()}`,
      ),
    );
  return html`<section class="panel">
    <h2>What was read</h2>
    <${Figures} figures=${Object.fromEntries(figures)} />
    <dl class="facts">
      <div>
        <dt>For</dt>
        <dd>${listed(wearers)}</dd>
      </div>
      <div>
        <dt>Worn with</dt>
        <dd>${listed(worlds)}</dd>
      </div>
    </dl>
  </section>`;
}

function Concern({ text, count: number, ids }) {
  const [shown, setShown] = useState(EXAMPLES);
  const cards = useCards(ids.slice(0, shown)) ?? {};
  const action = useAction();
  const brief = (id) =>
    cards[id] &&
    html`<div key=${id} class="stack tight">
      <${Brief} item=${cards[id]} about=${SLOTS[cards[id].slot]} />
      <${Button}
        kind="small"
        label="${nameOf(cards[id])} is right"
        onClick=${() => action.run(() => confirm(cards[id]))}
        >It is right<//
      >
    </div>`;
  return html`<div class="stack tight">
    <h3>${count(number, "piece is", "pieces are")} ${text}</h3>
    <div class="examples">${ids.slice(0, shown).map(brief)}</div>
    <${Problem} of=${action} />
    ${shown < ids.length && html`<${Button} kind="small more" onClick=${() => setShown(shown + 4 * EXAMPLES)}>Show more<//>`}
  </div>`;
}

function Concerns({ concerns, problems }) {
  return html`<section class="panel">
    <h2>${concerns.length + problems.length ? "What to check" : "Nothing to check"}</h2>
    ${concerns.map((concern) => html`<${Concern} key=${concern.text} ...${concern} />`)}
    ${
      problems.length > 0 &&
      html`<h3>${count(problems.length, "problem")} in what was read</h3>
        <${Paged} kind="rows lines" size=${10} Page=${Lines} entries=${problems} />`
    }
  </section>`;
}

const Lines = ({ entries }) => entries.map((text) => html`<li>${text}</li>`);

function Restore() {
  const [action, [asking, setAsking]] = [useAction(), useState(false)];
  const restore = async () => {
    const { added, dropped } = await write("POST", "restore");
    const pieces = `${count(added.length, "piece")} came back, and ${dropped.length} went`;
    say(`Restored, with the orders and outfits that it had then: ${pieces}.`);
  };
  return html`<section class="panel">
    <h2>Go back</h2>
    <p class="muted">The catalogue and the model are kept as they were before their last change.</p>
    <div class="actions">
      <${Button} off=${action.busy} onClick=${() => setAsking(true)}>Restore the earlier state…<//>
    </div>
    <${Problem} of=${action} />
    ${
      asking &&
      html`<${Confirm}
        title="Restore the earlier state?"
        yes="Restore"
        onYes=${() => action.run(restore)}
        onClose=${() => setAsking(false)}
      >
        What you decided by hand stays as it is now. Restoring once more takes this back.
      <//>`
    }
  </section>`;
}

function Shop({ can_sync, can_publish, formats, evidence }) {
  const [action, [skipped, setSkipped]] = [useAction(), useState([])];
  const [plan, setPlan] = useState(null);
  const button = (icon, text, act) =>
    html`<${Button} icon=${icon} off=${action.busy} onClick=${() => action.run(act)}>${text}<//>`;
  const learn = (outfits) =>
    action.run(async () => {
      setSkipped([]);
      const { warnings } = await write("POST", "retrain", { form: { outfits } });
      setSkipped(warnings);
      say(warnings.length ? "Read, but not all of it could be used." : "Read.");
    });
  const held = Object.entries(evidence).map(([source, number]) => count(number, EVIDENCE[source]));
  const sync = async () => {
    const { added, dropped } = await write("POST", "sync");
    say(`Read again: ${count(added.length, "piece")} added, and ${dropped.length} dropped.`);
  };
  const download = (format, looks) => async () => {
    const blob = await (await askRaw("export", { format, looks })).blob();
    const name = `${format === "csv" ? "" : `${format}-`}${looks ? "looks" : "links"}.${blob.type === "application/zip" ? "zip" : "csv"}`;
    Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(blob),
      download: name,
    }).click();
  };
  const preview = (undo) => async () =>
    setPlan({ undo, ...(await write("POST", "publish", { json: { dry_run: true, undo } })) });
  const publish = async () => {
    const { changes, refused } = await write("POST", "publish", { json: { undo: plan.undo } });
    const failed = Object.keys(refused).length;
    say(dotted(`${count(changes.length, "product")} changed`, failed > 0 && `${failed} refused`));
  };
  return html`<section class="panel">
    <h2>Orders and links</h2>
    <p class="muted">
      Orders or stylists' outfits teach it what your customers wear together; new orders take the
      place of earlier orders, and outfits of outfits. Links are each product's partners, for its
      page in your shop.
    </p>
    <p class="evidence">
      ${held.length ? `It has learned from ${held.join(", ")}.` : "It has learned from no orders or outfits."}
      ${" "}<span class="muted">Only those with two or more of the catalogue's pieces count.</span>
    </p>
    ${skipped.map((text) => html`<p class="caution">${text}.</p>`)}
    <div class="actions">
      <${FileButton} icon="upload" accept="" multiple off=${action.busy} onFiles=${learn}
        >Learn from orders or outfits<//
      >
      ${can_sync && button("swap", "Read the source again", sync)}
      ${formats.map((format) => button("link", format === "csv" ? "Download the links" : "Download an import file", download(format)))}
      ${button("link", "Download the looks", download("csv", true))}
      ${can_publish && [button("spark", "Publish the links…", preview(false)), button(null, "Undo the last publishing…", preview(true))]}
    </div>
    ${action.busy && html`<${Progress} label="Working" />`}
    <${Problem} of=${action} />
    ${
      plan &&
      html`<${Confirm}
        title=${plan.undo ? "Undo the last publishing?" : "Publish the links?"}
        yes="Go ahead"
        onYes=${() => action.run(publish)}
        onClose=${() => setPlan(null)}
      >
        This changes the links of ${count(plan.changes.length, "product")} in your live shop.
      <//>`
    }
  </section>`;
}
