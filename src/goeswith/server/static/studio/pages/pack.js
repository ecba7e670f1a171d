// The fewest pieces for a trip, which is made of stays: so many days of one weather and occasion.

import { html, useState } from "../../vendor/preact.js";
import { address, change, lookLink, recall, remember } from "../address.js";
import { Button, Empty, Heading, Loaded, Select, Stepper } from "../controls.js";
import { Degrees, Thermometer } from "../degrees.js";
import { isWardrobe, shop, useAnswer } from "../hooks.js";
import { Card, LookCard, Picker, nameOf } from "../pieces.js";
import { capital, count } from "../words.js";

const MOST_STAYS = 6;
const MOST_DAYS = 30;

export function Pack() {
  const now = address.use();
  const stays = (now.has("stay") ? now.getAll("stay") : ["5,18,everyday"]).map((stay) =>
    stay.split(","),
  );
  const [take, leave] = [now.getAll("take"), now.getAll("leave")];
  const [picking, setPicking] = useState(false);
  const days = stays.flatMap((stay) =>
    Array.from({ length: Math.min(+stay[0], MOST_DAYS) }, () => stay),
  );
  const answer = useAnswer("pack", {
    days: days.length,
    temperature: days.map((day) => day[1]),
    occasion: days.map((day) => day[2]),
    item: take,
    exclude: leave,
  });
  const setStays = (next) => change({ stay: next.map((stay) => stay.join()) });
  const without = (list, id) => list.filter((own) => own !== id);
  const stayRow = (stay, n) => {
    const set = (part) => (value) => setStays(stays.with(n, stay.with(part, value)));
    return html`<li class="stay">
      <${Stepper}
        label="Days"
        unit=${+stay[0] === 1 ? "day" : "days"}
        min=${1}
        max=${MOST_DAYS}
        value=${stay[0]}
        onChange=${set(0)}
      />
      <${Thermometer} value=${stay[1]} onChange=${set(1)} />
      <${Select}
        aria-label="Occasion"
        options=${shop.get().occasions}
        value=${stay[2]}
        onChange=${(event) => set(2)(event.target.value)}
      />
      ${stays.length > 1 && html`<${Button} icon="close" kind="quiet" label="Remove these days" onClick=${() => setStays(stays.toSpliced(n, 1))} />`}
    </li>`;
  };
  const plan = ({ items, days }) =>
    items.length
      ? html`<h2>${count(items.length, "piece")} for ${count(days.length, "day")}</h2>
          <ul class="grid small suitcase">
            ${items.map(
              (item) =>
                html`<${Card}
                  key=${item.id}
                  item=${item}
                  badge=${take.includes(item.id) && "Must come"}
                >
                  <div class="controls">
                    <${Tick} id=${item.id} />
                    <${Button}
                      icon="close"
                      kind="small quiet"
                      label="Leave ${nameOf(item)} at home"
                      onClick=${() => change({ leave: [...leave, item.id], take: without(take, item.id) })}
                    />
                  </div>
                <//>`,
            )}
          </ul>
          <h2>Day by day</h2>
          <ul class="looks">
            ${days.map((day, n) => html`<${Day} ...${day} number=${n + 1} />`)}
          </ul>`
      : html`<${Empty} icon="case" title="Nothing here suits that trip" />`;
  return html`
    <${Heading}
      title=${isWardrobe() ? "Pack" : "Looks for a trip"}
      about="The fewest pieces that give each day a good look of its own."
    />
    <section class="panel" aria-label="The trip">
      <ul class="stack tight">
        ${stays.map(stayRow)}
      </ul>
      <div class="actions">
        <${Button}
          icon="add"
          kind="small"
          off=${stays.length >= MOST_STAYS}
          onClick=${() => setStays([...stays, [1, stays.at(-1)[1], "evening"]])}
          >Other days<//
        >
        <${Button} icon="pin" kind="small" onClick=${() => setPicking(true)}
          >A piece that must come<//
        >
        ${
          take.length + leave.length > 0 &&
          html`<${Button} kind="small quiet" onClick=${() => change({ take: null, leave: null })}
            >Undo my choices<//
          >`
        }
      </div>
    </section>
    <${Loaded} answer=${answer} tiles="6">${plan}<//>
    ${
      picking &&
      html`<${Picker}
        title="A piece that must come"
        onClose=${() => setPicking(false)}
        onPick=${({ id }) => change({ take: [...without(take, id), id], leave: without(leave, id) })}
      />`
    }
  `;
}

function Tick({ id }) {
  const tick = (event) => remember("packed", { ...recall("packed"), [id]: event.target.checked });
  return html`<label class="tick"
    ><input
      type="checkbox"
      defaultChecked=${recall("packed")?.[id]}
      onChange=${tick}
    />Packed</label
  >`;
}

function Day({ number, temperature, occasion, look }) {
  const title = html`Day ${number} · ${capital(occasion)} · <${Degrees} value=${temperature} />`;
  if (!look)
    return html`<li class="look-card">
      <span class="collage none">Nothing suits this day</span>
      <h3>${title}</h3>
    </li>`;
  const about = look.missing.length > 0 && `Nothing suits for: ${look.missing.join(", ")}`;
  return html`<${LookCard}
    items=${look.items}
    href=${lookLink(look.ids, { temperature, occasion })}
    title=${title}
    about=${about}
  />`;
}
