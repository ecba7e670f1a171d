// "Wear it with", for a product page:
//   <script src="https://looks.shop.example/widget.js" data-item="ID" async></script>
// or, with the script anywhere on the page, <wear-it-with item="ID"></wear-it-with>.

(() => {
  const script = document.currentScript;
  const SETTINGS = ["item", "for-slot", "count", "heading", "currency"];
  const STYLE = `
    :host { display: block }
    h2 { font: inherit; font-size: 1.15em; margin: 0 0 .8em }
    ul { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(9em, 44%), 14em)); gap: 1em; margin: 0; padding: 0; list-style: none }
    a { display: grid; gap: .3em; color: inherit; text-decoration: none; overflow-wrap: anywhere }
    img { width: 100%; aspect-ratio: 3 / 4; object-fit: contain; background: #f3f0ea }
    span { font-size: .9em }`;

  const api = (path, query) => new URL(`v1/${path}?${new URLSearchParams(query)}`, script.src);

  function part(tag, name, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.setAttribute("part", name);
    node.append(...children.filter(Boolean));
    return node;
  }

  class WearItWith extends HTMLElement {
    static observedAttributes = SETTINGS;
    #root = this.attachShadow({ mode: "open" });
    #turn = 0;

    constructor() {
      super();
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLE);
      this.#root.adoptedStyleSheets = [sheet];
    }

    async attributeChangedCallback() {
      const turn = ++this.#turn;
      await null; // let the other attributes arrive
      if (turn !== this.#turn || !this.getAttribute("item")) return;
      // A product page is better with nothing here than with an error.
      const cards = await this.#cards().catch((error) =>
        console.warn(`wear-it-with: ${error.message}`),
      );
      if (turn !== this.#turn) return;
      const heading = part("h2", "heading", {}, this.getAttribute("heading") ?? "Wear it with");
      this.#root.replaceChildren(
        ...(cards?.length ? [heading, part("ul", "list", {}, ...cards)] : []),
      );
    }

    async #cards() {
      const count = Number(this.getAttribute("count")) || 4;
      const slot = this.getAttribute("for-slot");
      const response = await fetch(
        api("match", { item: this.getAttribute("item"), k: count, ...(slot && { slot }) }),
      );
      const { matches, detail } = await response.json();
      if (!response.ok) throw new Error(detail);
      // The slots take turns, so that the row reads as an outfit.
      const place = (match) => matches.filter((other) => other.slot === match.slot).indexOf(match);
      const garment = (match) => Number(["top", "bottom", "dress"].includes(match.slot));
      const ordered = [...matches].sort((a, b) => place(a) - place(b) || garment(b) - garment(a));
      return ordered.slice(0, count).map((match) => this.#card(match));
    }

    #card(match) {
      const currency = this.getAttribute("currency");
      const price = match.price?.toLocaleString(
        document.documentElement.lang || undefined,
        currency ? { style: "currency", currency } : { minimumFractionDigits: 2 },
      );
      const link = part(
        "a",
        "link",
        {},
        match.has_photo &&
          part("img", "photo", {
            src: api("thumbnail", { item: match.id }),
            alt: "",
            loading: "lazy",
          }),
        part("span", "title", {}, match.label),
        price && part("span", "price", {}, price),
      );
      if (match.url) link.href = match.url;
      if (!["http:", "https:"].includes(link.protocol)) link.removeAttribute("href");
      return part("li", "item", {}, link);
    }
  }

  if (!customElements.get("wear-it-with")) customElements.define("wear-it-with", WearItWith);
  if (script.dataset.item) {
    const element = document.createElement("wear-it-with");
    for (const name of SETTINGS.filter((one) => script.hasAttribute(`data-${one}`))) {
      element.setAttribute(name, script.getAttribute(`data-${name}`));
    }
    script.after(element);
  }
})();
