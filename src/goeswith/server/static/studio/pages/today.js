// A few looks for the day, to like, turn down or wear.

import { html } from "../../vendor/preact.js";
import { address, change, lookLink } from "../address.js";
import { Button, Empty, Heading, LinkButton, Loaded, Occasions, Problem } from "../controls.js";
import { forgetLook, forgetWear, rejectLook, saveLook, wearLook } from "../deciding.js";
import { Thermometer } from "../degrees.js";
import { isWardrobe, useAction, useAnswer, useKeptAnswer } from "../hooks.js";
import { LookCard } from "../pieces.js";
import { dayName, dotted, isoToday, money, sameIds } from "../words.js";

const REMEMBERED = 30;

export function Today() {
  const [now, date] = [address.use(), isoToday()];
  const temperature = now.get("temperature") ?? localStorage.getItem("temperature") ?? 18;
  const day = { temperature, occasion: now.get("occasion") ?? "everyday" };
  const avoid = now.getAll("avoid");
  const answer = useKeptAnswer("today", { ...day, date, avoid });
  const opinions = useAnswer("outfits").data?.opinions ?? [];
  const wears = useAnswer("wears").data?.wears.filter((wear) => wear.date === date) ?? [];
  const set = (values) => change({ ...day, ...values });
  const setTemperature = (degrees) => {
    localStorage.setItem("temperature", degrees); // tomorrow's is likely near today's
    set({ temperature: degrees, avoid: null });
  };
  const others = () => {
    const seen = [...avoid, ...answer.data.looks.flatMap((look) => look.ids)];
    set({ avoid: seen.slice(-REMEMBERED) });
  };
  const card = (look) => {
    const own = (entry) => sameIds(entry.ids, look.ids);
    return html`<${Suggestion}
      key=${look.ids.join()}
      look=${look}
      day=${day}
      opinion=${opinions.find(own)}
      wear=${wears.find(own)}
    />`;
  };
  const list = ({ looks }) =>
    looks.length
      ? html`<ul class="looks large">
            ${looks.map(card)}
          </ul>
          <${Button} icon="spark" kind="more" onClick=${others}>Show others<//>`
      : html`<${Empty} icon="hanger" title="Nothing makes a whole look for this day">
          <p>
            A look needs a top and a bottom, or a dress, that suit the weather and the occasion.
          </p>
          <${LinkButton} href="#add" kind="primary">Add pieces<//>
        <//>`;
  return html`
    <${Heading} title=${isWardrobe() ? "Today" : "Looks for a day"} about=${dayName(date)}>
      <${Thermometer} value=${temperature} onChange=${setTemperature} />
    <//>
    <${Occasions} value=${day.occasion} onChange=${(occasion) => set({ occasion, avoid: null })} />
    <${Loaded} answer=${answer} tiles="3" kind="looks large">${list}<//>
  `;
}

function Suggestion({ look, day, opinion, wear }) {
  const action = useAction();
  const toggle = (done, undo, act) => () => action.run(() => (done ? undo(done) : act(look.ids)));
  const [liked, disliked] = [
    opinion?.saved ? opinion : null,
    opinion?.saved === false ? opinion : null,
  ];
  const about = dotted(money(look.price), look.reasons[0]?.text);
  return html`<${LookCard}
    items=${look.items}
    href=${lookLink(look.ids, day)}
    about=${about}
    faded=${disliked}
  >
    <div class="actions">
      <${Button}
        icon="up"
        label="I like it"
        pressed=${Boolean(liked)}
        onClick=${toggle(liked, forgetLook, saveLook)}
      />
      <${Button}
        icon="down"
        label="Not for me"
        pressed=${Boolean(disliked)}
        onClick=${toggle(disliked, forgetLook, rejectLook)}
      />
      ${
        isWardrobe() &&
        html`<${Button}
          icon="check"
          kind="grows"
          pressed=${Boolean(wear)}
          onClick=${toggle(wear, forgetWear, wearLook)}
        >
          ${wear ? "Worn today" : "Wore it"}
        <//>`
      }
    </div>
    <${Problem} of=${action} />
  <//>`;
}
