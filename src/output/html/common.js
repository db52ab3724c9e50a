"use strict";

/**
 * @typedef {"error" | "warning" | "note"} Severity
 * @typedef {Severity | "ready"} Tone
 * @typedef {{line: number, severity: Severity, code: string, message: string, help: string,
 *   ignored: boolean}} Finding
 * @typedef {{path: string, to: string, automaticLines: number, manualLines: number,
 *   findings: Finding[]}} FileData
 * @typedef {FileData & Record<Severity, number> & {index: number, state: Tone}} Entry
 * @typedef {string | [string | null, string | null, number[], number[]]} Row
 * @typedef {{name: string, target: string, version: string, filesRead: number, files: FileData[],
 *   codes: Record<string, string>, libraries: {title: string, intelOnly: boolean}[],
 *   added: string[]}} Data
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings among the children become text nodes, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {...(Node | string)} children
 */
function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * Shows what stands between backticks as code.
 * @param {string} text
 */
function prose(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return [text];
  return parts.map((part, at) => (at % 2 ? element("code", "", part) : part));
}

/** @param {number} count */
function number(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
