
// The overview, and the list of files with its filters.

const LIST_STEP = 200;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const stateFilter = /** @type {HTMLSelectElement} */ (byId("state"));
const kindFilter = /** @type {HTMLSelectElement} */ (byId("kind"));

/** @param {Finding[]} findings */
function tally(findings) {
  const counts = { error: 0, warning: 0, note: 0 };
  for (const finding of findings) counts[finding.severity]++;
  return counts;
}

/**
 * @param {Record<Severity, number>} a
 * @param {Record<Severity, number>} b
 */
function byWork(a, b) {
  return b.error - a.error || b.warning - a.warning;
}

/** @type {Entry[]} */
const entries = data.files
  .map((file, index) => {
    const counts = tally(file.findings);
    /** @type {Tone} */
    const state = counts.error ? "error" : counts.warning ? "warning" : "ready";
    return { ...file, ...counts, index, state };
  })
  .sort(byWork);

/** @param {[Tone, number, ...string[]][]} parts */
function stack(parts) {
  const filled = parts.filter(([, count]) => count > 0);
  const spans = filled.map(([tone, count]) => {
    const span = element("span", tone);
    span.style.flex = `${count} 0 0`;
    return span;
  });
  return element("div", "stack", ...spans);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {[Tone, number, string][]} parts
 */
function meter(id, title, parts) {
  const legend = parts.map(([tone, count, label]) =>
    element("span", tone, element("b", "", number(count)), ` ${label}`),
  );
  byId(id).append(element("h2", "", title), stack(parts), element("p", "legend", ...legend));
}

/** @param {Record<Severity, number>} counts */
function badges(counts) {
  const severities = /** @type {Severity[]} */ (["error", "warning"]);
  const present = severities.filter((severity) => counts[severity] > 0);
  const made = present.map((severity) => {
    const badge = element("span", `count ${severity}`, ` ${number(counts[severity])}`);
    badge.title = counted(counts[severity], severity);
    return badge;
  });
  return element("span", "", ...made);
}

/**
 * @typedef {Record<Severity, number> &
 *   {label: (Node | string)[], detail?: string, hint: string, pick: () => void}} Bar
 * @param {string} id
 * @param {string} noun
 * @param {number} limit
 * @param {Bar[]} all
 */
function chart(id, noun, limit, all) {
  const bars = all.filter((bar) => bar.error + bar.warning > 0).sort(byWork);
  const shown = bars.slice(0, limit);
  const longest = Math.max(...shown.map((bar) => bar.error + bar.warning));
  for (const bar of shown) {
    const drawn = stack([["error", bar.error], ["warning", bar.warning]]);
    drawn.style.width = `${(100 * (bar.error + bar.warning)) / longest}%`;
    const row = button("bar", bar.pick, element("span", "clipped", ...bar.label), badges(bar), drawn);
    if (bar.detail) drawn.before(element("span", "detail faint clipped", ...prose(bar.detail)));
    row.title = bar.hint;
    byId(id).append(row);
  }
  const rest = bars.slice(limit);
  const places = counted(sum(rest, (bar) => bar.error + bar.warning), "place");
  const more = `And ${places} in ${counted(rest.length, `other ${noun}`)}`;
  if (bars.length === 0 || rest.length > 0) {
    byId(id).append(element("p", "faint", rest.length > 0 ? more : "Nothing remains."));
  }
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} value
 */
function sum(items, value) {
  return items.reduce((total, item) => total + value(item), 0);
}

/**
 * A file's name first, so that a narrow column cuts off its folder instead.
 * @param {string} path
 */
function fileLabel(path) {
  const cut = path.lastIndexOf("/");
  return [path.slice(cut + 1), " ", element("span", "faint", path.slice(0, Math.max(cut, 0)))];
}

function showTotals() {
  /** @param {Tone} state */
  const files = (state) => entries.filter((entry) => entry.state === state).length;
  const errors = sum(entries, (entry) => entry.error);
  document.title = `${data.name}: CUDA to ${data.target}`;
  const read = counted(data.filesRead, "file");
  byId("project").textContent = `${document.title} · ${read} read by cuport ${data.version}`;
  const verb = errors === 1 ? "needs" : "need";
  byId("headline").textContent = errors
    ? `${counted(errors, "place")} in ${counted(files("error"), "file")} ${verb} a person`
    : entries.length > 0
      ? "The migration leaves no errors"
      : "No CUDA was found";

  meter("file-meter", `${counted(entries.length, "file")} to migrate`, [
    ["ready", files("ready"), "migrated"],
    ["warning", files("warning"), "with warnings to review"],
    ["error", files("error"), "with errors to port by hand"],
  ]);
  const automatic = sum(entries, (entry) => entry.automaticLines);
  const manual = sum(entries, (entry) => entry.manualLines);
  const title = `${counted(automatic + manual, "line")} to change`;
  meter("line-meter", automatic + manual > 0 ? title : "No line changes", [
    ["ready", automatic, "rewritten"],
    ["error", manual, "with an error"],
  ]);

  byId("stages").append(...prose(
    "This page shows the migration alone. Nothing in it has been built, run or compared with the " +
      "original: `cuport verify` does those, and may find more work.",
  ));

  const libraries = data.libraries.map(
    ({ title, intelOnly }) => title + (intelOnly ? " (runs on CPUs and Intel GPUs only)" : ""),
  );
  const support = counted(data.added.length, "support file");
  const added = element("span", "faint", ` cuport adds ${support} to the project.`);
  added.title = data.added.join("\n");
  const needed = `${libraries.join(", ") || "none"}.`;
  byId("needs").append(element("b", "", "Libraries needed: "), needed, added);
}

function showCharts() {
  const findings = entries.flatMap((entry) => entry.findings);
  const kinds = [...Map.groupBy(findings, (finding) => finding.code)];
  for (const [code, group] of kinds.sort((a, b) => b[1].length - a[1].length)) {
    kindFilter.append(new Option(`${code} (${group.length})`, code));
  }
  chart("by-kind", "kind", 6, kinds.map(([code, group]) => ({
    ...tally(group),
    label: [code],
    detail: data.codes[code],
    hint: data.codes[code],
    pick: () => jump("", code),
  })));
  chart("by-file", "file", 9, entries.map((entry) => ({
    ...entry,
    label: entry.state === "ready" ? [] : fileLabel(entry.path),
    hint: entry.path,
    pick: () => jump("", "", entry),
  })));
  const causes = [...Map.groupBy(findings, (finding) => finding.message)];
  chart("by-cause", "cause", 6, causes.map(([message, group]) => ({
    ...tally(group),
    label: prose(message),
    detail: group[0].help,
    hint: `${message}\n${group[0].help}`,
    pick: () => jump(message, group[0].code),
  })));
}

/**
 * @param {string} text
 * @param {string} code
 * @param {Entry} [entry]
 */
function jump(text, code, entry) {
  [search.value, kindFilter.value, stateFilter.value] = [text, code, ""];
  byId("explorer").scrollIntoView();
  showList(entry)?.focus();
}

/** @param {string} text */
function literally(text) {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}

/**
 * Lists the files that pass the filters, and opens one. Returns its first wanted finding.
 * @param {Entry} [chosen]
 */
function showList(chosen) {
  const [text, code, state] = [search.value.trim(), kindFilter.value, stateFilter.value];
  const pattern = literally(text);
  const inRows = literally(JSON.stringify(text).slice(1, -1).replaceAll("<", "\\u003c"));
  /** @param {Finding} finding */
  const isOfKind = (finding) => !code || finding.code === code;
  /** @param {Finding} finding */
  const isFound = (finding) => isOfKind(finding) && pattern.test(`${finding.code} ${finding.message}`);
  const matches = entries.filter(
    (entry) =>
      (!state || entry.state === state) &&
      (!code || entry.findings.some(isOfKind)) &&
      (pattern.test(entry.path) ||
        entry.findings.some(isFound) ||
        inRows.test(byId(`rows-${entry.index}`).textContent ?? "")),
  );
  byId("matches").textContent = `${number(matches.length)} of ${counted(entries.length, "file")}`;

  /** @type {Map<Entry, HTMLElement>} */
  const items = new Map();
  /** @param {Entry} entry */
  const open = (entry) => {
    for (const [other, item] of items) item.ariaCurrent = String(other === entry);
    const isWanted = entry.findings.some(isFound) ? isFound : isOfKind;
    return showFile(entry, isWanted, text ? pattern : null);
  };
  const extend = () => {
    for (const entry of matches.slice(items.size, items.size + LIST_STEP)) {
      const label = element("span", "clipped", ...fileLabel(entry.path));
      const mark = entry.state === "ready" ? element("span", "count ready", "✓") : badges(entry);
      const item = button("", () => open(entry)?.focus(), label, mark);
      item.title = entry.path;
      items.set(entry, item);
      more.before(item);
    }
    if (items.size === matches.length) more.remove();
  };
  const more = button("faint", extend, "Show more files");
  byId("files").replaceChildren(more);
  extend();
  if (matches.length > 0) return open(chosen ?? matches[0]);
  byId("viewer").replaceChildren(element("p", "empty", "No file matches."));
  return undefined;
}

showTotals();
showCharts();
showList();
for (const filter of [search, stateFilter, kindFilter]) {
  filter.addEventListener("input", () => showList());
}
