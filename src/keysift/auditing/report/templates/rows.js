// The rows of the table of accounts: their cells, their order and their search. Users' text is only ever a text node.
const byId = (id) => document.getElementById(id);
const { states, results, kinds, groups, sharedBy, ...data } = JSON.parse(byId("data").textContent);
const teams = data.teams.map(([department, manager, memberOf]) => ({ department, manager, memberOf }));
const rows = data.rows.map(([name, kind, line, seconds, sharing, team, fullName = "", email = "", password = "", hash = ""]) => (
  { name, kind: kinds[kind], line, seconds, sharing, team: teams[team], fullName, email, password, hash, folded: null }
));
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const collate = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}
const isolated = (text) => element("bdi", "", text);
const small = (...children) => element("small", "", ...children);

function nameCell({ name, line, kind, fullName, team }) {
  const cell = element("th", "name", name ? isolated(name) : element("span", "quiet", `Line ${line}`));
  if (kind.privileged) cell.append(" ", element("span", "tag strong", "Privileged"));
  if (fullName || team.department) cell.append(small(isolated([fullName, team.department].filter(Boolean).join(" · "))));
  if (name !== kind.file) cell.append(small(isolated(kind.file), `, line ${line}`));
  cell.scope = "row";
  return cell;
}

function sharingCell({ sharing }) {
  if (!sharing) return element("td", "");
  const link = element("a", "", counted(sharedBy[sharing] - 1, "other"));
  link.dataset.filters = `sharing=${sharing}`;
  link.href = `#accounts?${link.dataset.filters}`;
  return element("td", "sharing", link, small(`No. ${sharing}`));
}

function time(seconds) {
  if (seconds === null) return "";
  return seconds < 60 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

function timeCell({ seconds, kind }) {
  const how = element("small", "how", kind.how);
  how.title = kind.how;
  return element("td", "", time(seconds), how);
}

// `key` is what a column sorts by. Rows whose key is null come last in both directions.
// A column of amounts is `mostFirst`: its first click sorts downwards.
const text = (key) => ({ key: (row) => key(row) || null, cell: (row) => element("td", "", isolated(key(row))) });
const columns = {
  name: { key: (row) => row.name || null, cell: nameCell },
  state: text((row) => states[row.kind.state]),
  result: {
    key: (row) => row.kind.rank,
    cell: (row) => element("td", `result rank${row.kind.rank}`, results[row.kind.rank]),
  },
  password: {
    key: (row) => row.password || null,
    cell: (row) => element("td", "secret", isolated(row.password), element("small", "hash", row.hash)),
  },
  seconds: { key: (row) => row.seconds, cell: timeCell },
  tags: {
    mostFirst: true,
    key: (row) => row.kind.tags.length || null,
    cell: (row) => element("td", "", ...row.kind.tags.flatMap((tag) => [element("span", "tag", tag), " "])),
  },
  sharing: {
    mostFirst: true,
    key: (row) => (row.sharing ? sharedBy[row.sharing] * rows.length - row.sharing : null),  // equal passwords stay together
    cell: sharingCell,
  },
  change: text((row) => row.kind.change),
  storage: text((row) => row.kind.storage),
};

function sortedBy(key, sign) {
  const keys = rows.map(key);
  const distinct = [...new Set(keys)].filter((each) => each !== null);
  distinct.sort(typeof distinct[0] === "string" ? collate : (a, b) => a - b);
  const ranks = new Map(distinct.map((each, rank) => [each, sign * rank])).set(null, distinct.length);
  const places = keys.map((each) => ranks.get(each));
  return [...rows.keys()].sort((a, b) => places[a] - places[b]).map((place) => rows[place]);
}

// Letters that Unicode doesn't take apart into a plain letter and an accent, and those that people spell with two.
const PLAIN = { ø: "o", ł: "l", ß: "ss", æ: "ae", œ: "oe", đ: "d", ð: "d", þ: "th", ı: "i", ħ: "h", ŧ: "t", ŋ: "n", ς: "σ", "’": "'" };
const SPELLED_OUT = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa", đ: "dj" };
const respelled = (text, letters) => text.replace(/[^\0-\x7f]/g, (letter) => letters[letter] ?? letter);
const fold = (text) => respelled(text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase(), PLAIN);

function searchText({ name, fullName, email, password }) {
  const text = `${name} ${fullName} ${email} ${password}`.toLowerCase();
  return /^[\0-\x7f]*$/.test(text) ? text : fold(`${text} ${respelled(text.normalize("NFC"), SPELLED_OUT)}`);
}

// Return the rows that pass the filters. Earlier passwords are no accounts, so they pass only when asked for.
function matching(sorted, { text, finding, states: wanted, department, group, file, sharing, privileged }) {
  const words = fold(text).split(/\s+/).filter(Boolean), groupPlace = groups.indexOf(group);
  for (const kind of kinds) {
    const [scheme] = kind.storage.split(/[ ,]/);
    kind.missing = words.filter((word) => word !== scheme);
    kind.passes = (!finding || kind.findings.includes(finding)) && (!privileged || kind.privileged)
      && (wanted ? wanted.split(" ").includes(kind.state) : kind.state !== "history") && (!file || kind.file === file);
  }
  for (const team of teams) {
    team.passes = (!department || team.department === department) && (!group || team.memberOf.includes(groupPlace));
  }
  const holds = (row, word) => (row.folded ??= searchText(row)).includes(word);
  return sorted.filter((row) => (
    row.kind.passes && row.team.passes && (!sharing || row.sharing === Number(sharing))
    && row.kind.missing.every((word) => holds(row, word))
  ));
}
