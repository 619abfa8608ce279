// Text from the tables reaches the page only through `el`, which never parses it as markup.

const texts = JSON.parse(document.getElementById("texts").textContent);
const t = (key, values = {}) => texts[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const nameOf = (code) => texts[`name_${code}`] ?? code;

const fixed = (value, digits) => value?.toFixed(digits).replace("-", "−") ?? "–";
const percent = (value) => (value == null ? "–" : `${fixed(100 * value, 1)}%`);
const count = (value) => value.toLocaleString("en");

/** An element from a selector such as "td.number", and its text or child elements. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** Sets style properties to shares of the parent, such as `{ width: 0.4 }`. */
function sized(element, shares) {
  for (const [side, share] of Object.entries(shares)) element.style[side] = `${100 * share}%`;
  return element;
}

const meter = (share) => el("span.meter", sized(el("i"), { width: share }));

function rankChange(places) {
  if (places == null) return el("span.muted", t("new"));
  if (!places) return el("span.muted", "–");
  return places > 0 ? el("span.up", `▲ ${count(places)}`) : el("span.down", `▼ ${count(-places)}`);
}

/** A frame stored column by column, with each firm's rows together. */
class Table {
  constructor(columns) {
    this.columns = Object.entries(columns);
    this.ids = columns.firm_id;
  }

  rows(start = 0, end = this.ids.length) {
    return Array.from({ length: end - start }, (_, offset) =>
      Object.fromEntries(this.columns.map(([name, values]) => [name, values[start + offset]])));
  }

  of(firmId) {
    const start = this.ids.indexOf(firmId);
    return start < 0 ? [] : this.rows(start, this.ids.lastIndexOf(firmId) + 1);
  }
}

async function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const frames = Object.entries(await new Response(stream).json());
  return Object.fromEntries(frames.map(([name, columns]) => [name, new Table(columns)]));
}
