// Search, filters, sorting and pages. Only one page of rows is ever in the document.

const PAGE_SIZE = 20;
const DESCENDING_FIRST = ["probability", "rank_change"];

class Watchlist {
  constructor(article, tables) {
    this.dataset = article.dataset.dataset;
    this.root = article.querySelector("[data-part=watchlist]");
    this.form = this.root.querySelector("form");
    this.firms = new Map(tables.summary.rows().map((firm) => [firm.firm_id, firm]));
    this.byType = tables.by_type.rows();
    this.order = { column: "rank", sign: 1 };
    this.offer("industry", [...this.firms.values()].map((firm) => firm.industry_name));
    this.offer("type", this.byType.map((row) => row.label));
    this.form.addEventListener("input", () => this.select());
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.root.addEventListener("click", (event) => this.click(event.target));
    this.select();
  }

  offer(field, values) {
    const choices = [...new Set(values)].filter(Boolean).sort();
    this.form.elements[field].append(...choices.map((choice) => new Option(choice, choice)));
    this.form.elements[field].hidden = !choices.length;
  }

  click(target) {
    const column = target.closest("[data-sort]")?.dataset.sort;
    if (column) {
      const first = DESCENDING_FIRST.includes(column) ? -1 : 1;
      this.order = { column, sign: column === this.order.column ? -this.order.sign : first };
      this.select();
    } else if (target.dataset.turn) {
      this.show(this.page + Number(target.dataset.turn));
    } else if (!target.closest("a")) {
      target.closest("tbody tr")?.querySelector("a").click();
    }
  }

  /** Every firm, with the probability and rank of the chosen fraud type. */
  ranking(type) {
    if (!type) return [...this.firms.values()];
    return this.byType.filter((row) => row.label === type).map((row) => {
      const firm = this.firms.get(row.firm_id);
      return { ...firm, ...row, top_reasons: row.top_reasons ?? firm.top_reasons };
    });
  }

  select() {
    const { search, industry, type, fresh } = this.form.elements;
    const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
    const wanted = plain(search.value).replace(/\.(s[hsz]|bj|tw)$/, "");
    const { column, sign } = this.order;
    const compare = (a, b) => (a == null) - (b == null) || sign * ((a > b) - (a < b));
    const ranking = this.ranking(type.value);
    this.root.querySelector(".rescaled").hidden = ranking[0].has_own_model !== false;
    this.rows = ranking
      .filter((firm) => !industry.value || firm.industry_name === industry.value)
      .filter((firm) => !fresh.checked || !firm.already_sanctioned)
      .filter((firm) => [firm.firm_id, firm.firm_name ?? ""].some((text) => plain(text).includes(wanted)))
      .sort((a, b) => compare(a[column], b[column]) || a.rank - b.rank);
    for (const heading of this.root.querySelectorAll("[data-sort]")) {
      heading.ariaSort = heading.dataset.sort !== column ? null : sign > 0 ? "ascending" : "descending";
    }
    this.show(0);
  }

  show(page) {
    this.page = page;
    const total = this.rows.length;
    const [start, end] = [page * PAGE_SIZE, Math.min((page + 1) * PAGE_SIZE, total)];
    const rows = this.rows.slice(start, end).map((firm) => this.row(firm));
    this.root.querySelector("tbody").replaceChildren(...rows);
    this.root.querySelector("[role=status]").textContent = total
      ? t("showing", { first: count(start + 1), last: count(end), total: count(total) })
      : t("no_match");
    const [previous, next] = this.root.querySelectorAll("[data-turn]");
    previous.disabled = start === 0;
    next.disabled = end === total;
  }

  row(firm) {
    const link = el("a", firm.firm_name ?? firm.firm_id);
    link.href = `#${this.dataset}/${encodeURIComponent(firm.firm_id)}`;
    const sanctioned = firm.already_sanctioned && el("span.tag", t("sanctioned_before"));
    return el("tr",
      el("td", count(firm.rank)),
      el("td", link, el("small", firm.firm_name && firm.firm_id, " ", sanctioned)),
      el("td.muted", firm.industry_name),
      el("td.gauge", meter(firm.probability), el("b", percent(firm.probability))),
      el("td", rankChange(firm.rank_change)),
      el("td", el("p.why", firm.top_reasons)));
  }
}
