// How the widget does: its rates, its lift against the holdout, and its weakest pages.

import { withToken } from "./api.js";
import { el, linkTo, money, note } from "./dom.js";

const count = (number) => number.toLocaleString();
const percent = (share, signDisplay = "auto") =>
  share?.toLocaleString(undefined, { style: "percent", maximumFractionDigits: 1, signDisplay }) ?? "–";

function table(heading, header, rows) {
  const row = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  const body = el("table", {}, row("th", header), rows.map((cells) => row("td", cells)));
  return rows.length ? el("section", {}, el("h2", {}, heading), body) : [];
}

function liftCells({ measure, shown, held_out, lift, low, high, verdict }) {
  const mean = (value) => (measure.endsWith("rate") ? percent(value) : (money(value) ?? "–"));
  const interval = lift == null ? "–" : `${percent(low, "always")} to ${percent(high, "always")}`;
  const name = measure.replaceAll("_", " ");
  return [name, mean(shown), mean(held_out), percent(lift, "always"), interval, verdict];
}

export async function reportPage() {
  const report = await (await withToken("GET", "report")).json();
  const figures = {
    "Visitors shown": count(report.visitors.shown),
    "Held out": count(report.visitors.held_out),
    Impressions: count(report.impressions),
    Clicks: count(report.clicks),
    "Add-to-carts": count(report.add_to_carts),
    "Click rate": percent(report.click_rate),
    "Add-to-cart rate": percent(report.add_to_cart_rate),
    Coverage: percent(report.coverage),
  };
  const figure = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  const pageCells = (page) => [
    el("a", { class: "quiet", href: linkTo(page) }, page.title),
    count(page.views),
    count(page.engaged),
  ];
  const liftHeader = ["Measure", "Shown", "Held out", "Lift", "95% interval", "Verdict"];
  return el(
    "div",
    { class: "report" },
    el("h1", {}, `The widget's last ${report.days} days`),
    el("dl", {}, Object.entries(figures).map(figure)),
    report.notes.map(note),
    table("Against the holdout", liftHeader, report.lifts.map(liftCells)),
    table("Weakest pages", ["Product", "Views", "Engaged"], report.weakest_pages.map(pageCells)),
  );
}
