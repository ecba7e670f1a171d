// Temperatures are in Celsius in the address and for the server, and shown in either scale.

import { html } from "../vendor/preact.js";
import { Field, Input, Stepper } from "./controls.js";
import { shared } from "./shared.js";

const LIMIT = 60;
const scale = shared(localStorage.getItem("scale") ?? "C");
const shown = (celsius) => Math.round(scale.get() === "F" ? celsius * 1.8 + 32 : celsius);
const celsius = (value) => (scale.get() === "F" ? +((value - 32) / 1.8).toFixed(1) : value);
const limits = () => ({ min: shown(-LIMIT), max: shown(LIMIT) });

export const Degrees = ({ value }) => `${shown(value)} °${scale.use()}`;

export function Thermometer({ value, onChange }) {
  const other = scale.use() === "C" ? "F" : "C";
  const flip = () => {
    localStorage.setItem("scale", other);
    scale.set(other);
  };
  const unit = html`<button type="button" class="unit" title="Show °${other}" onClick=${flip}>
    °${scale.get()}
  </button>`;
  return html`<${Stepper}
    label="Temperature"
    unit=${unit}
    step=${2}
    ...${limits()}
    value=${shown(value)}
    onChange=${(next) => onChange(celsius(next))}
  />`;
}

// As `Thermometer`, where the weather may be left open.
export const Weather = ({ value, onChange }) =>
  html`<${Field} label="Weather, °${scale.use()}">
    <${Input}
      type="number"
      placeholder="Any"
      ...${limits()}
      value=${value && shown(value)}
      onCommit=${(text) => onChange(text && celsius(text))}
    />
  <//>`;
