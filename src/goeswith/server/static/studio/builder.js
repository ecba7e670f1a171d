// A look to work on: lock, swap and restyle it while its rating follows. The server decides which
// pieces go; the address holds the result.

import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import { address, change, recall, remember } from "./address.js";
import { Failure, ask, token } from "./api.js";
import { Button, Field, Input, LinkButton, Problem, Request, Select, Waiting } from "./controls.js";
import { copyLink, forgetLook, replaceLook, saveLook, wearLook } from "./deciding.js";
import { Weather } from "./degrees.js";
import { isWardrobe, shop, useAction, useAnswer, useShown } from "./hooks.js";
import { Brief, Collage, Picker, collageOf, nameOf, priceOf } from "./pieces.js";
import { dotted, ids, money, sameIds } from "./words.js";

const REMEMBERED = 40; // pieces that were passed over, and that give way to others
const WISHES = ["budget", "size", "occasion", "temperature", "request"];
const wishes = () => Object.fromEntries(WISHES.map((name) => [name, address.get().getAll(name)]));

// A shop's product starts from the look that its page shows, unless more is asked of it.
async function looksAround(item, anchor, { size, ...more }) {
  if (anchor && !isWardrobe() && item.length === 1 && !Object.values(more).flat().length) {
    const page = await ask("page", { item: anchor, size });
    if (page.kind === "look" && page.pieces.length) return [page];
  }
  return (await ask("complete", { item, k: 1, size, ...more })).looks;
}

// A look that was worked on stays when a wish is dropped, or when it is within the new budget.
async function stillFits(look, { budget, ...others }) {
  if (
    !look.length ||
    Object.values(others)
      .flat()
      .some((value) => value || value === 0)
  )
    return false;
  if (!budget) return true;
  const { price } = await ask("look", { item: look });
  return price != null && price <= +budget;
}

// With an `anchor`, every look is built around that item's id.
export function useLook(anchor) {
  const look = address.use().getAll("look");
  const locks = address.get().getAll("lock");
  const kept = [...new Set([anchor ?? [], locks].flat())];
  const [action, shown] = [useAction(), useShown()];
  const panel = useRef();

  const show = (next, lock = locks) =>
    shown() && change({ look: next, lock: lock.filter((id) => next.includes(id)) });

  async function rebuild(item = kept) {
    const question = wishes();
    const looks = await looksAround(item, anchor, question);
    if (shown() && JSON.stringify(question) !== JSON.stringify(wishes())) return rebuild(item);
    if (looks.length) return show(looks[0].ids);
    throw new Failure(
      Object.values(question).flat().length
        ? "No whole look fits all that. Loosen the budget, size or occasion, or unlock a piece."
        : "There is nothing here to make a whole look with.",
    );
  }

  async function restyle(how, lock) {
    const avoid = recall("passed") ?? [];
    const next = await ask("restyle", { item: look, keep: kept, avoid, ...how, ...wishes() });
    const passed = [...avoid, ...look].filter((id) => !next.ids.includes(id));
    if (shown()) remember("passed", [...new Set(passed)].slice(-REMEMBERED));
    show(next.ids, lock);
  }

  useEffect(() => void (look.length || action.run(rebuild)), []);
  return {
    anchor,
    look,
    kept,
    action,
    panel,
    show,
    wish(values) {
      change(values);
      action.run(async () => (await stillFits(look, values)) || rebuild());
    },
    restart() {
      change({ lock: null });
      action.run(() => rebuild([anchor ?? []].flat()));
    },
    restyle: () => action.run(() => (look.length ? restyle() : rebuild())),
    swap: (id) => action.run(() => restyle({ swap: id })),
    drop: (id) => action.run(async () => show(look.filter((own) => own !== id))),
    lock: (id) =>
      show(look, locks.includes(id) ? locks.filter((own) => own !== id) : [...locks, id]),
    wear(id) {
      panel.current.scrollIntoView({ block: "start", behavior: "smooth" });
      const worn = { item: look.length ? look : kept, keep: anchor, wear: id };
      action.run(() => restyle(worn, [...locks, id]));
    },
  };
}

export function Builder({ state }) {
  const { look, action, panel } = state;
  const answer = useAnswer(look.length ? "look" : null, { item: look, size: wishes().size });
  const view = answer.data;
  return html`<section
    ref=${panel}
    class="panel builder"
    aria-label="The look"
    aria-busy=${Boolean(action.busy || answer.loading)}
  >
    <${Wishes} wish=${state.wish} />
    ${state.anchor && !isWardrobe() && html`<${OnItsPage} state=${state} />`}
    ${
      view?.items.length > 0
        ? html`<div class="workbench">
            <${Collage} items=${view.items} />
            <${Pieces} view=${view} state=${state} />
          </div>`
        : (action.busy || answer.loading) && html`<${Waiting} tiles="2" kind="workbench" />`
    }
    <${Problem} of=${action.error ? action : answer} />
    ${!view && answer.error && html`<${Button} icon="spark" onClick=${state.restart}>Start again<//>`}
    ${view && html`<${Verdict} view=${view} state=${state} loading=${answer.loading} />`}
  </section>`;
}

function OnItsPage({ state }) {
  const page = useAnswer("page", { item: state.anchor, size: wishes().size }).data;
  if (!page || !state.look.length) return null;
  if (page.kind !== "look") {
    const names = page.items.map(nameOf).join(", ");
    return html`<p class="caution">It is sold out, so its page shows substitutes: ${names}.</p>`;
  }
  if (!page.pieces.length) {
    return html`<p class="muted on-its-page">
      Shoppers see no look on its page. If you show only approved looks, approve one under Review.
    </p>`;
  }
  return html`<p class="muted on-its-page">
    ${
      sameIds(page.ids, state.look)
        ? "Shoppers see this look on its page."
        : html`Shoppers see another look on its page.
            <${Button} kind="small quiet" onClick=${() => state.show(page.ids)}>Show it<//>`
    }
  </p>`;
}

// What is wrong with a piece of the look, and what could take its place.
function Fault({ fault, view, state }) {
  const instead = view.replacements[fault.replacement];
  const mended = state.look.flatMap((id) => (id === fault.id ? (instead?.id ?? []) : id));
  return html`<p class="caution fault">
    ${fault.text}.
    <${Button} kind="small" onClick=${() => state.show(mended)}>
      ${instead ? `Replace it with ${nameOf(instead)}` : "Take it off"}
    <//>
  </p>`;
}

function Wishes({ wish }) {
  const { priced, sized, occasions } = shop.get();
  const now = wishes();
  const sizes = (text) => wish({ size: text.split(",").map((size) => size.trim()) });
  return html`<div class="wishes">
    <${Field} label="Occasion">
      <${Select}
        options=${occasions}
        blank="Any"
        value=${now.occasion[0]}
        onChange=${(event) => wish({ occasion: event.target.value })}
      />
    <//>
    <${Weather} value=${now.temperature[0]} onChange=${(temperature) => wish({ temperature })} />
    ${
      priced &&
      html`<${Field} label="Budget">
        <${Input}
          type="number"
          min="0"
          step="any"
          placeholder="Any"
          value=${now.budget[0]}
          onCommit=${(budget) => wish({ budget })}
        />
      <//>`
    }
    ${
      sized &&
      html`<${Field} label="Sizes">
        <${Input}
          placeholder="M, 38"
          maxlength="60"
          value=${now.size.join(", ")}
          onCommit=${sizes}
        />
      <//>`
    }
    <${Request} value=${now.request[0]} onChange=${(request) => wish({ request })} />
  </div>`;
}

function Pieces({ view, state }) {
  const [picking, setPicking] = useState(false);
  const row = (item, place) => {
    const [name, locked] = [nameOf(item), state.kept.includes(item.id)];
    const weakest = view.rating?.swap && view.rating.weakest === item.id && !locked;
    // Keyed by slot, so that a swap leaves the focus on its button.
    return html`<li
      key=${item.slot === "accessory" ? place : item.slot}
      data-id=${item.id}
      data-slot=${item.slot}
    >
      <${Brief} item=${item} about=${dotted(priceOf(item), weakest && "Weakest piece")} />
      ${
        item.id === state.anchor
          ? html`<span class="muted own">This piece</span>`
          : html`<${Button}
                icon="lock"
                kind="quiet"
                label="Lock ${name}"
                pressed=${locked}
                onClick=${() => state.lock(item.id)}
              />
              <${Button}
                icon="swap"
                kind="quiet"
                label="Swap ${name}"
                data-repeats
                off=${locked}
                onClick=${() => state.swap(item.id)}
              />
              <${Button}
                icon="close"
                kind="quiet"
                label="Take off ${name}"
                off=${locked || !view.optional.includes(item.id)}
                onClick=${() => state.drop(item.id)}
              />`
      }
    </li>`;
  };
  return html`<div>
    <ul class="rows pieces">
      ${view.items.map(row)}
    </ul>
    <${Button} icon="add" kind="quiet" onClick=${() => setPicking(true)}>Add a piece<//>
    ${
      picking &&
      html`<${Picker}
        title="Add a piece"
        onPick=${(item) => state.wear(item.id)}
        onClose=${() => setPicking(false)}
      />`
    }
  </div>`;
}

function Verdict({ view, state, loading }) {
  const { rating, price, whole } = view;
  const [worn, opened] = [ids(view.items), address.get().getAll("saved")];
  const outfits = useAnswer(token.use() && "outfits").data?.outfits ?? [];
  const isSaved = (look) => outfits.some((own) => sameIds(own, look));
  const [saved, editing] = [isSaved(worn), isSaved(opened) && !isSaved(worn)];
  const stale = loading && !sameIds(worn, state.look); // a pin or a ban reloads the same look
  const act = (action) => () => stale || state.action.run(action);
  const replace = async () => {
    await replaceLook(opened, worn);
    if (sameIds(address.get().getAll("saved"), opened)) change({ saved: worn });
  };
  // A piece that has to go explains the hole that it leaves.
  const told = view.faults.length ? ["clash"] : ["clash", "missing"];
  const faults = rating?.reasons.filter((reason) => told.includes(reason.kind)) ?? [];
  const reason = rating?.reasons.find((own) => own.kind === "term" && own.share > 0);
  const rated = rating?.percentile != null; // a shop that has orders tells only its owner
  return html`
    ${faults.map((fault) => html`<p class="caution">${fault.text}.</p>`)}
    ${view.faults.map((fault) => html`<${Fault} ...${{ fault, view, state }} />`)}
    <div class="verdict">
      <p class="rating" aria-live="polite">
        ${rated && html`<strong>${Math.min(99, Math.floor(rating.percentile))}</strong>`}
        <span>
          <span class="name"
            >${dotted(rated && "out of 100", price != null && `${money(price)} in all`)}</span
          >
          <span class="muted">${!faults.length && reason?.text}</span>
        </span>
      </p>
      <div class="actions">
        <${Button}
          icon="link"
          label="Copy a link to this look"
          onClick=${act(() => copyLink(worn))}
        />
        <${LinkButton}
          icon="camera"
          kind="square"
          aria-label="Download its picture"
          title="Download its picture"
          href=${collageOf(view.items, "portrait")}
          download="look.jpg"
        />
        <${Button} icon="spark" data-repeats onClick=${state.restyle}>Restyle<//>
        ${isWardrobe() && html`<${Button} icon="check" off=${!whole} onClick=${act(() => wearLook(worn))}>Wore it<//>`}
        ${editing && html`<${Button} off=${!whole} onClick=${act(() => saveLook(worn))}>Save a copy<//>`}
        <${Button}
          icon="heart"
          kind=${saved ? "" : "primary"}
          pressed=${saved}
          off=${!whole && !saved}
          onClick=${act(editing ? replace : () => (saved ? forgetLook({ ids: worn, saved }) : saveLook(worn)))}
        >
          ${saved ? "Saved" : editing ? "Save changes" : "Save look"}
        <//>
      </div>
    </div>
  `;
}
