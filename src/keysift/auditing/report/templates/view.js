// The view of the table: its filters, order and page. The address holds all of it, as in #accounts?finding=cracked,
// so that Back, a reload and a link that is sent give the same view. Only one page is ever in the document.
const MOST_PRINTED = 5000;
const form = byId("filters"), fields = form.elements, pageSize = byId("page-size");
const FILTERS = [...fields].map((field) => field.name).filter(Boolean);
const headers = [...document.querySelectorAll("[data-column]")];
const revealed = headers.some((header) => header.dataset.column === "password");
let sort = "", sorted = rows, shown = rows, page = 0;  // `sort` is a column, after a - if it is sorted downwards

const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);
const filters = () => Object.fromEntries(FILTERS.map((name) => [name, valueOf(fields[name])]));
const sectionOf = (hash) => hash.slice(1).split("?")[0];

function address(section) {
  const view = { ...filters(), sort, rows: pageSize.selectedIndex ? pageSize.value : "", page: page ? page + 1 : "" };
  if (revealed) view.text = "";  // it may be a password, and the browser keeps addresses
  const query = String(new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  return `#${section}${query && "?"}${query}`;
}

// An address may ask for a value that no row has, or for several states at once.
function choose(list, value, label) {
  if (![...list.options].some((option) => option.value === value)) list.add(new Option(label, value));
  list.value = value;
}

function stateLabel(wanted) {
  return wanted.split(" ").filter((state) => kinds.some((kind) => kind.state === state)).map((state) => states[state]).join(", ");
}

function showAddress() {
  const view = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  for (const name of FILTERS) {
    const field = fields[name], value = view.get(name) ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.options) choose(field, value, (name === "states" && stateLabel(value)) || value);
    else field.value = value;
  }
  pageSize.selectedIndex = Math.max([...pageSize.options].findIndex((option) => option.value === view.get("rows")), 0);
  setSort(view.get("sort") ?? "");
  shown = matching(sorted, filters());
  showPage(Math.trunc(Number(view.get("page")) || 1) - 1);
}

function setSort(wanted) {
  const column = wanted.replace(/^-/, ""), header = headers.find((each) => each.dataset.column === column);
  if (wanted === sort) return;
  sort = header ? wanted : "";
  headers.forEach((each) => each.removeAttribute("aria-sort"));
  header?.setAttribute("aria-sort", sort === column ? "ascending" : "descending");
  sorted = header ? sortedBy(columns[column].key, sort === column ? 1 : -1) : rows;
}

// A second click turns the order round, and a third goes back to the most urgent first.
function nextSort(column) {
  const orders = columns[column].mostFirst ? [`-${column}`, column, ""] : [column, `-${column}`, ""];
  return orders[sort ? orders.indexOf(sort) + 1 : 0];
}

function filtersInWords() {
  const selected = [...fields].filter((field) => field.options && field.value);
  const said = selected.map((field) => field.selectedOptions[0].text);
  if (fields.privileged.checked) said.push("Privileged");
  if (fields.sharing.value) said.push(`Shared password no. ${fields.sharing.value}`);
  if (fields.text.value) said.push(`“${fields.text.value}”`);
  return said.length ? ` (${said.join("; ")})` : "";
}

function showRows(first, count) {
  const part = shown.slice(first, first + count), cells = headers.map((header) => columns[header.dataset.column].cell);
  byId("rows").replaceChildren(...part.map((row) => element("tr", "", ...cells.map((cell) => cell(row)))));
  const range = `Rows ${number(first + 1)} to ${number(first + part.length)} of ${number(shown.length)}`;
  byId("shown").textContent = (part.length ? range : "No row matches") + filtersInWords();
}

function showPage(wanted) {
  const size = Number(pageSize.value), last = Math.max(Math.ceil(shown.length / size) - 1, 0);
  page = Math.min(Math.max(wanted, 0), last);
  showRows(page * size, size);
  byId("previous").disabled = !page;
  byId("next").disabled = page === last;
  for (const button of byId("export").children) button.disabled = !shown.length;
  byId("done").textContent = "";
}

function change(wantedPage = 0) {
  shown = matching(sorted, filters());
  showPage(wantedPage);
  history.replaceState({}, "", address("accounts"));
}

function clear(event) {
  event.preventDefault();
  history.replaceState({}, "", "#accounts");
  showAddress();
}

function turnPage(by) {
  change(page + by);
  byId("toolbar").scrollIntoView();
}

function goToSection() {
  const section = byId(sectionOf(location.hash));
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

// A number sets the filters. A link to a section keeps them.
function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const setsFilters = "filters" in link.dataset;
  history.pushState({}, "", setsFilters ? link.hash : address(sectionOf(link.hash)));
  if (setsFilters) showAddress();
  goToSection();
}

// A printout of a filtered table has all its rows, and not one page of them.
function beforePrinting() {
  if (filtersInWords() || document.body.classList.contains("list-only")) showRows(0, MOST_PRINTED);
}

function afterPrinting() {
  document.body.classList.remove("list-only");
  showPage(page);
  if (shown.length > MOST_PRINTED) {
    byId("done").textContent = `A printout has at most ${number(MOST_PRINTED)} rows. The CSV has them all.`;
  }
}

function offer(list, values, fewest) {
  const distinct = [...new Set(values)].filter(Boolean).sort(collate);
  for (const value of distinct) list.add(new Option(value, value));
  list.parentElement.hidden = distinct.length < fewest;
}

offer(fields.department, teams.map((team) => team.department), 1);
offer(fields.group, groups, 1);
offer(fields.file, kinds.map((kind) => kind.file), 2);
for (const link of document.querySelectorAll("a[data-filters]")) link.href = `#accounts?${link.dataset.filters}`;
for (const header of headers) {
  const button = element("button", "", header.textContent);
  header.dataset.title = header.textContent;  // on paper, a button in a repeated heading stays blank
  button.addEventListener("click", () => { setSort(nextSort(header.dataset.column)); change(); });
  header.replaceChildren(button);
}
const tell = (text) => { byId("done").textContent = text; };
const onClick = (id, action) => byId(id).addEventListener("click", action);
onClick("previous", () => turnPage(-1));
onClick("next", () => turnPage(1));
onClick("copy", () => copyNames(shown).then(tell));
onClick("download", () => tell(download(shown, fields.finding.value === "reset" ? "reset-list.csv" : "accounts.csv")));
onClick("print", () => { document.body.classList.add("list-only"); print(); });
document.addEventListener("click", follow);
form.addEventListener("input", () => change());
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", clear);
pageSize.addEventListener("change", () => change());
addEventListener("beforeprint", beforePrinting);
addEventListener("afterprint", afterPrinting);

// The browser restores the scrolling of a view that it has shown, which has a state. A new address has none.
function arrive() {
  showAddress();
  if (!history.state) {
    goToSection();
    history.replaceState({}, "");
  }
}
addEventListener("popstate", arrive);
form.hidden = byId("export").hidden = false;
byId("pages").hidden = rows.length <= Number(pageSize.options[0].value);
arrive();
