// Lookbooks: make one for a campaign, change its looks, and get the tag that shows it on a page.

import { html } from "../../vendor/preact.js";
import { address, change, link, lookLink } from "../address.js";
import { ask, write } from "../api.js";
import {
  Button,
  Field,
  Heading,
  LinkButton,
  Loaded,
  Problem,
  Progress,
  say,
  submitting,
} from "../controls.js";
import { shop, useAction, useAnswer } from "../hooks.js";
import { LookCard, collageOf, nameOf } from "../pieces.js";
import { count, dotted, money, sameIds } from "../words.js";

const save = (book) => write("POST", "lookbooks", { json: book });
const forget = (name) => write("DELETE", "lookbooks", { query: { name } });
const described = ({ looks, request, budget }) =>
  dotted(count(looks.length, "look"), request, budget != null && `at most ${money(budget)} each`);

export function Campaigns() {
  const [name, answer] = [address.use().get("name"), useAnswer("lookbooks")];
  const page = ({ lookbooks }) => {
    const book = lookbooks.find((own) => own.name === name);
    return book
      ? html`<${Lookbook} key=${name} book=${book} />`
      : html`<${All} books=${lookbooks} />`;
  };
  return html`<${Loaded} answer=${answer} tiles="0">${page}<//>`;
}

function All({ books }) {
  const action = useAction();
  const make = ({ name, request, k, budget }) =>
    action.run(async () => {
      if (books.some((book) => book.name === name.trim())) throw new Error("That name is taken.");
      const book = await save({
        name,
        request: request || null,
        k: +k,
        budget: budget ? +budget : null,
      });
      change({ name: book.name });
    });
  const row = (book) =>
    html`<li key=${book.name}>
      <a class="grows" href=${link("campaigns", { name: book.name })}
        ><b>${book.name}</b> <span class="muted">${described(book)}</span></a
      >
    </li>`;
  return html`
    <${Heading}
      title="Campaigns"
      about="Varied, whole looks for any page of your shop. They stay in stock by themselves."
    />
    <form class="panel" onSubmit=${submitting(make)}>
      <div class="wishes">
        <${Field} label="Name"><input name="name" required maxlength="100" /><//>
        <${Field} label="What for"
          ><input name="request" maxlength="200" placeholder="Wedding guest"
        /><//>
        <${Field} label="Looks"
          ><input name="k" type="number" required min="1" max="24" defaultValue="12"
        /><//>
        ${shop.get().priced && html`<${Field} label="Budget for a look"><input name="budget" type="number" min="0" step="any" placeholder="Any" /><//>`}
        <${Button} type="submit" kind="primary" off=${action.busy}>Make a lookbook<//>
      </div>
      ${action.busy && html`<${Progress} label="Styling" />`}
      <${Problem} of=${action} />
    </form>
    ${
      books.length > 0 &&
      html`<ul class="rows panel">
        ${books.toReversed().map(row)}
      </ul>`
    }
  `;
}

function Lookbook({ book }) {
  const { name, request, budget, temperature } = book;
  const [action, answer] = [useAction(), useAnswer("open-lookbook", { name })];
  const edit = (text, changed) => () =>
    answer.loading ||
    action.run(async () => {
      await save({ ...book, looks: await changed(answer.data.looks.map((look) => look.ids)) });
      say(text, () => save(book));
    });
  const swap = (look, id) =>
    edit("Swapped.", async (looks) => {
      const exclude = looks.flat().filter((own) => !look.ids.includes(own));
      const next = await ask("restyle", {
        item: look.ids,
        swap: id,
        exclude,
        occasion: request,
        budget,
        temperature,
      });
      return looks.map((own) => (sameIds(own, look.ids) ? next.ids : own));
    });
  const add = edit("A look was added.", async (looks) => {
    const more = await ask("lookbook", {
      request,
      budget,
      temperature,
      k: 1,
      exclude: looks.flat(),
    });
    if (!more.looks.length) throw new Error("There is no other such look.");
    return [...looks, more.looks[0].ids];
  });
  const remove = () =>
    action.run(async () => {
      await forget(name);
      say("Lookbook deleted.", () => save(book));
    });
  const card = (look) =>
    html`<${LookCard}
      key=${look.ids.join()}
      items=${look.items}
      href=${lookLink(look.ids)}
      about=${dotted(money(look.price), look.reasons.some(({ kind }) => kind === "replaced") && "With a substitute")}
    >
      <div class="actions">
        ${look.items.map((item) => html`<${Button} icon="swap" kind="small quiet" label="Swap ${nameOf(item)}" onClick=${swap(look, item.id)}>${item.slot}<//>`)}
      </div>
      <div class="actions">
        ${["square", "story", "wide"].map((shape) => html`<${LinkButton} kind="small" href=${collageOf(look.items, shape)} target="_blank">${shape}<//>`)}
        <${Button}
          icon="trash"
          kind="small"
          label="Remove this look"
          onClick=${edit("Removed.", (looks) => looks.filter((own) => !sameIds(own, look.ids)))}
        />
      </div>
    <//>`;
  const attribute = name.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const tag = `<script src="${new URL("widget.js", location)}" data-lookbook="${attribute}" async></script>`;
  const looks = ({ looks }) =>
    html`${looks.length < book.looks.length && html`<p class="caution">${count(book.looks.length - looks.length, "look")} cannot be sold just now. Any change here drops them for good.</p>`}
      <ul class="looks large">
        ${looks.map(card)}
      </ul>`;
  return html`
    <${Heading} title=${name} about=${described(book)}>
      <${Button} icon="add" onClick=${add}>Add a look<//>
      <${Button} icon="trash" onClick=${remove}>Delete<//>
    <//>
    <p class="panel">
      <span class="muted">Paste this into any page of your shop:</span
      ><code class="snippet">${tag}</code>
      ${
        ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname) &&
        html`<span class="muted">
          Shoppers cannot reach this address. Put that of your widget's server in its place.
        </span>`
      }
    </p>
    <div class="sticks"><${Problem} of=${action} /></div>
    <${Loaded} answer=${answer} kind="looks">${looks}<//>
  `;
}
