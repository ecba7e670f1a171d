// The OpenAPI document as a page.

import { el, fill } from "./dom.js";

function kindOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf)
    return schema.anyOf
      .filter((one) => one.type !== "null")
      .map(kindOf)
      .join(" or ");
  if (schema.items) return `list of ${kindOf(schema.items)}`;
  const range = schema.maximum == null ? "" : ` from ${schema.minimum} to ${schema.maximum}`;
  return schema.enum?.join(", ") ?? schema.const ?? `${schema.type}${range}`;
}

const table = (fields) =>
  el(
    "table",
    {},
    fields.map(([name, schema]) =>
      el(
        "tr",
        {},
        el("td", {}, el("code", {}, name)),
        el("td", { class: "muted" }, kindOf(schema)),
        el("td", {}, schema.description),
      ),
    ),
  );

fill(document.getElementById("routes"), async () => {
  const { paths, components } = await (await fetch("openapi.json")).json();
  const fieldsOf = (part) => {
    const schema = Object.values(part?.content ?? {})[0]?.schema;
    return Object.entries((schema?.$ref && components.schemas[kindOf(schema)].properties) || {});
  };
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => {
      const answer = Object.values(Object.values(route.responses)[0].content ?? {})[0]?.schema;
      return el(
        "section",
        {},
        el("h3", {}, `${method.toUpperCase()} ${path}`),
        el(
          "p",
          {},
          route.description,
          route.security && " Needs the token.",
          answer?.$ref && ` Gives ${kindOf(answer)}.`,
        ),
        table([
          ...(route.parameters ?? []).map((one) => [one.name, one.schema]),
          ...fieldsOf(route.requestBody),
        ]),
      );
    }),
  );
  const shapes = [
    "Matches",
    "Match",
    "Looks",
    "Look",
    "Rating",
    "Page",
    "Item",
    "Reason",
    "Shop",
    "Problem",
  ].map((name) =>
    el(
      "section",
      {},
      el("h3", {}, name),
      table(Object.entries(components.schemas[name].properties)),
    ),
  );
  return [...routes, ...shapes];
});
