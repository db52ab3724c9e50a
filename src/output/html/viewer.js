
// One file beside its migration.

const CONTEXT_ROWS = 3;
const CHUNK_ROWS = 60;

/** @typedef {{row: Row, old: number, new: number, findings: Finding[]}} Placed */

/**
 * @param {Entry} entry
 * @param {(finding: Finding) => boolean} isWanted the findings that Next visits
 * @param {RegExp | null} pattern lines that match are not folded away
 */
function showFile(entry, isWanted, pattern) {
  const rows = placeRows(entry);
  const visible = new Uint8Array(rows.length);
  rows.forEach(({ row, findings }, at) => {
    if (typeof row !== "string" || findings.length > 0 || pattern?.test(row)) {
      visible.fill(1, Math.max(0, at - CONTEXT_ROWS), at + CONTEXT_ROWS + 1);
    }
  });

  /** @type {HTMLElement[]} */
  const stops = [];
  /** @param {Finding} finding */
  const card = (finding) => {
    const made = findingCard(finding);
    if (isWanted(finding)) stops.push(made);
    return made;
  };
  const body = document.createDocumentFragment();
  const lastLine = rows.at(-1)?.old ?? 0;
  for (const finding of entry.findings) if (finding.line > lastLine) body.append(card(finding));
  for (let start = 0, end = 0; start < rows.length; start = end) {
    while (end < rows.length && visible[end] === visible[start]) end++;
    const run = rows.slice(start, end);
    if (visible[start] || run.length <= CONTEXT_ROWS) {
      body.append(renderRows(run, card));
    } else {
      const open = () => fold.replaceWith(renderRows(run, card));
      const fold = button("fold", open, `Show ${counted(run.length, "unchanged line")}`);
      body.append(fold);
    }
  }

  const name = entry.path === entry.to ? entry.path : `${entry.path} → ${entry.to}`;
  const title = element("div", "title", element("h2", "clipped", name));
  let current = -1;
  stops.forEach((stop, at) => stop.addEventListener("focus", () => (current = at)));
  const next = () => stops[(current + 1) % stops.length].focus();
  if (stops.length > 0) title.append(button("action", next, `Next diagnostic (${stops.length})`));
  byId("viewer").replaceChildren(title, body);
  byId("viewer").scrollTop = 0;
  return stops[0];
}

/**
 * Numbers a file's rows. They are parsed only now, which keeps a large report quick to open.
 * @param {Entry} entry
 * @returns {Placed[]}
 */
function placeRows(entry) {
  /** @type {Row[]} */
  const rows = JSON.parse(byId(`rows-${entry.index}`).textContent ?? "");
  const findings = Map.groupBy(entry.findings, (finding) => finding.line);
  let [oldLine, newLine] = [0, 0];
  return rows.map((row) => {
    const hasOld = typeof row === "string" || row[0] !== null;
    if (hasOld) oldLine++;
    if (typeof row === "string" || row[1] !== null) newLine++;
    return { row, old: oldLine, new: newLine, findings: (hasOld && findings.get(oldLine)) || [] };
  });
}

/**
 * @param {Placed[]} rows
 * @param {(finding: Finding) => HTMLElement} card
 */
function renderRows(rows, card) {
  const all = document.createDocumentFragment();
  for (let start = 0; start < rows.length; start += CHUNK_ROWS) {
    // The browser lays out only the chunks that are in view, and estimates the others' height.
    const part = rows.slice(start, start + CHUNK_ROWS);
    const chunk = all.appendChild(element("div", "chunk"));
    chunk.style.containIntrinsicHeight = `auto ${1.4 * part.length}em`;
    for (const { row, old, new: now, findings } of part) {
      const cells =
        typeof row === "string"
          ? [...side("", old, row, []), ...side("", now, row, [])]
          : [...side("old", old, row[0], row[2]), ...side("new", now, row[1], row[3])];
      chunk.append(element("div", "row", ...cells), ...findings.map(card));
    }
  }
  return all;
}

/**
 * @param {string} className
 * @param {number} line
 * @param {string | null} text
 * @param {number[]} marks
 */
function side(className, line, text, marks) {
  if (text === null) return [element("span", "number"), element("span", "")];
  const parts = [0, ...marks].map((start, at) => {
    const part = text.slice(start, marks[at]);
    return at % 2 ? element("mark", "", part) : part;
  });
  return [element("span", "number", String(line)), element("span", className, ...parts)];
}

/** @param {Finding} finding */
function findingCard({ line, severity, code, message, help, ignored }) {
  const label = element("span", "count", `${severity} ${code}`);
  label.title = data.codes[code];
  const first = element("p", "", label, " ", ...prose(message));
  if (ignored) first.append(element("span", "faint", " (ignored by a comment)"));
  const card = element("div", `finding ${severity}`, first, element("p", "faint", ...prose(help)));
  card.dataset.line = String(line);
  card.tabIndex = -1;
  return card;
}
