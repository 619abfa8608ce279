// The view of one firm. A part with no rows is left out.

function firmView(tables, firm, yearKey) {
  const year = (value) => t(yearKey, { year: value });
  const part = (key, name, draw) => {
    const rows = tables[name].of(firm.firm_id);
    if (!rows.length) return null;
    return el("section.card", el("h3", t(key)), el("p.muted", t(`${key}_caption`)), draw(rows, year));
  };
  const clean = el("section.card", el("h3", t("enforcement")), el("p.muted", t("no_enforcement")));
  return [
    firmHeading(firm, year),
    part("reasons", "reasons", reasonBars),
    part("history", "history", historyColumns),
    part("by_type", "by_type", typeTable),
    part("figures", "figures", figureTable),
    part("enforcement", "enforcement", enforcementTable) ?? clean,
    part("esg", "esg", esgTable),
    part("esg_events", "esg_events", eventTable),
  ].filter(Boolean);
}

function firmHeading(firm, year) {
  const title = el("h1", firm.firm_name ?? firm.firm_id);
  title.id = "firm-name";
  const basis = t("report_of", { year: year(firm.feature_year) });
  const about = [firm.firm_name && firm.firm_id, firm.industry_name, basis].filter(Boolean);
  const stat = (label, ...value) => el("div.card", el("span.muted", label), el("b", value));
  return el("header",
    title,
    el("p.muted", about.join(" · "), " ", firm.already_sanctioned && el("span.tag", t("sanctioned_before"))),
    el("div.stats",
      stat(t("probability_for", { year: year(firm.target_year) }), percent(firm.probability)),
      stat(t("rank"), count(firm.rank), el("small", ` / ${count(firm.n_firms)}`)),
      stat(t("since_last"), rankChange(firm.rank_change))));
}

/** A table whose columns are `[heading, cell of a row, classes]`. */
function table(rows, ...columns) {
  const line = (tag, content) =>
    el("tr", columns.map((column) => el(tag + (column[2] ?? ""), content(column))));
  return el("div.scroll", el("table",
    el("thead", line("th", ([heading]) => heading)),
    el("tbody", rows.map((row) => line("td", ([, cell]) => cell(row))))));
}

function reasonBars(rows) {
  const features = rows.filter((row) => !row.feature.startsWith("("));
  const totals = new Map();
  for (const { feature, category, contribution } of rows) {
    if (feature !== "(base)") totals.set(category, (totals.get(category) ?? 0) + contribution);
  }
  const bars = (pairs) => {
    const reach = Math.max(...pairs.map(([, size]) => Math.abs(size))) || 1;
    return pairs.sort((a, b) => b[1] - a[1]).map(([label, size]) => el("div.reason",
      el("span", label),
      el("span.swing", sized(el(size > 0 ? "i.raises" : "i.lowers"), { width: Math.abs(size) / reach / 2 })),
      el("span.number", size > 0 && "+", fixed(size, 2))));
  };
  return [
    ...bars(features.map((row) => [row.reason ?? row.feature, row.contribution])),
    el("h4", t("by_category")),
    ...bars([...totals].map(([category, size]) => [nameOf(category), size])),
  ];
}

function historyColumns(rows, year) {
  const highest = Math.max(...rows.map((row) => row.probability)) || 1;
  const column = (row) => el(`div.${row.kind}${row.is_fraud ? ".fraud" : ""}`,
    el("div.column", el("b", percent(row.probability)), sized(el("i"), { height: 0.8 * row.probability / highest })),
    el("span", year(row.target_year)),
    el("small", `${count(row.rank)} / ${count(row.n_firms)}`),
    row.kind === "live" && el("small", row.as_of));
  return el("div.history.scroll", rows.map(column));
}

const typeTable = (rows) => table(rows,
  [t("fraud_type"), (row) => row.label],
  [t("probability"), (row) => [meter(row.probability), percent(row.probability)], ".gauge"],
  [t("rank"), (row) => count(row.rank), ".number"]);

/** A track with a tick at `usual` and a dot at `own`, both from 0 to 1. */
const track = (own, usual) =>
  el("span.track", sized(el("i"), { left: usual }), sized(el("b"), { left: own }));

function figureTable(rows) {
  const shown = (row, value) => (row.is_percentage ? percent(value) : fixed(value, 2));
  return table(rows,
    [t("measure"), (row) => row.label],
    [t("firm"), (row) => el("b", shown(row, row.value)), ".number"],
    [t("peer_median"), (row) => shown(row, row.peer_median), ".number"],
    [t("percentile"), (row) => [track(row.peer_percentile, 0.5), fixed(100 * row.peer_percentile, 0)], ".gauge"]);
}

const enforcementTable = (rows) => table(rows,
  [t("announced"), (row) => row.revealed_on ?? t("undated"), ".day"],
  [t("years"), (row) => row.years],
  [t("violation"), (row) => [row.violation || t("fraud"), " ", !row.is_counted && el("span.tag", t("not_counted"))]]);

function esgTable(rows, year) {
  const years = [...new Set(rows.map((row) => row.fiscal_year))];
  const pillars = [...new Set(rows.map((row) => row.pillar))];
  const cell = (fiscalYear) => (pillar) => {
    const row = rows.find((each) => each.fiscal_year === fiscalYear && each.pillar === pillar);
    if (!row) return "–";
    const place = (score) => (row.best > row.worst ? (score - row.worst) / (row.best - row.worst) : 0.5);
    const range = track(place(row.score), place(row.mean));
    range.title = t("esg_range", { worst: fixed(row.worst, 1), mean: fixed(row.mean, 1), best: fixed(row.best, 1) });
    return [el("b", fixed(row.score, 1)), range, el("small", `${row.rank} / ${row.n_peers}`)];
  };
  return table(pillars, [t("pillar"), nameOf], ...years.map((each) => [year(each), cell(each), ".pillar"]));
}

const eventTable = (rows, year) => table(rows,
  [t("years"), (row) => year(row.fiscal_year), ".day"],
  [t("pillar"), (row) => nameOf(row.pillar)],
  [t("event"), (row) => [row.item, el("small", row.note)]]);
