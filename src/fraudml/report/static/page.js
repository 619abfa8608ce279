// The address decides what is shown: #dataset, or #dataset/firm.

const articles = [...document.querySelectorAll("article")];
const dialog = document.querySelector("dialog");
const loaded = new Map();
const shown = () => articles.find((article) => !article.hidden);

async function load(article) {
  const packed = article.querySelector("script");
  if (!packed) return null;
  const tables = await unpack(packed.textContent);
  new Watchlist(article, tables);
  return tables;
}

async function route() {
  const [dataset, ...path] = location.hash.slice(1).split("/");
  const article = articles.find((each) => each.dataset.dataset === dataset) ?? articles[0];
  for (const each of articles) each.hidden = each !== article;
  for (const link of document.querySelectorAll("[data-choose]")) {
    link.ariaCurrent = link.dataset.choose === article.dataset.dataset ? "page" : null;
  }
  for (const button of document.querySelectorAll("nav button")) {
    button.hidden = !article.querySelector(`[data-part=${button.dataset.go}]`);
  }
  if (!loaded.has(article)) loaded.set(article, load(article));
  const tables = await loaded.get(article);
  const [firm] = tables?.summary.of(decodeURIComponent(path.join("/"))) ?? [];
  if (!firm) return dialog.close();
  dialog.querySelector(".firm").replaceChildren(...firmView(tables, firm, article.dataset.year));
  dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector(".history")?.scrollBy(Number.MAX_SAFE_INTEGER, 0);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.go) shown().querySelector(`[data-part=${target.dataset.go}]`).scrollIntoView();
  if (target === dialog || target.matches(".close")) dialog.close();
});
dialog.addEventListener("close", () => {
  if (!dialog.open) history.replaceState(null, "", `#${shown().dataset.dataset}`);
});
addEventListener("hashchange", route);
route();
