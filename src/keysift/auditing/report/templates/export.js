// The filtered rows as text to take away. It never holds a password or a hash, as the page can't keep such a file private.
const CSV_COLUMNS = {
  name: (row) => row.name,
  reasons: (row) => row.kind.reasons,
  tell: ({ kind, team, email, fullName }) => (
    kind.state === "active" ? email || fullName || team.manager : team.manager || email || fullName
  ),
  state: (row) => row.kind.state,
  privileged: (row) => (row.kind.privileged ? "yes" : "no"),
  full_name: (row) => row.fullName,
  email: (row) => row.email,
  department: (row) => row.team.department,
  manager: (row) => row.team.manager,
  file: (row) => row.kind.file,
  line: (row) => String(row.line),
  result: (row) => results[row.kind.rank],
  findings: (row) => row.kind.tags.join(", "),
};

// Return a function that puts ' before whatever a spreadsheet would run.
function formulaGuard() {
  const formula = new RegExp(data.csv.formula, "g");
  return (text) => text.replace(formula, "'");
}

function csvOf(chosen) {
  const guarded = formulaGuard(), altered = new RegExp(`^(?:${data.csv.altered})$`), values = Object.values(CSV_COLUMNS);
  const quoted = (text) => (/[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const cell = (text) => text && quoted(altered.test(text) ? `'${text}` : guarded(text));
  const lines = chosen.map((row) => values.map((value) => cell(value(row))).join(","));
  return `\ufeff${[Object.keys(CSV_COLUMNS).join(","), ...lines].join("\r\n")}\r\n`;
}

function download(chosen, name) {
  const link = element("a");
  link.href = URL.createObjectURL(new Blob([csvOf(chosen)], { type: "text/csv" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return `Saved ${counted(chosen.length, "row")} as ${name}.`;
}

async function copyNames(chosen) {
  const names = [...new Set(chosen.map((row) => row.name))].filter(Boolean).map(formulaGuard());
  try {
    await navigator.clipboard.writeText(`${names.join("\n")}\n`);
  } catch {
    return "The browser refused to copy. Download the CSV instead.";
  }
  return `Copied ${counted(names.length, "name")}.`;
}
