// Opens a report in Chromium, uses it as a reader would, and prints what it saw as JSON.
// Arguments: the browser, the page, a text to search for, a kind to filter by.

import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, report, query, kind] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });

/** @type {string[]} */
const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("console", (message) => problems.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
await page.goto(pathToFileURL(report).href);

/** @param {string} selector */
const texts = (selector) => page.locator(selector).allTextContents();

/** @returns {Promise<Record<string, string[]>>} */
async function explorer() {
  return {
    matches: await texts("#matches"),
    files: await texts("#files .clipped"),
    title: await texts(".title h2"),
    findings: await texts(".finding"),
    rowsWithFindings: await texts(".row:has(+ .finding) > *"),
    marks: await texts(".new mark"),
  };
}

const overview = {
  headline: await texts("h1"),
  stages: await texts("#stages"),
  causes: await texts("#by-cause .bar"),
  legends: await texts(".legend > span"),
  kinds: await texts("#by-kind .bar"),
  foreignElements: await page.locator("img, iframe").count(),
};
const opened = await explorer();
await page.fill("#search", query);
const searched = await explorer();
await page.fill("#search", "");
await page.selectOption("#kind", kind);
const filtered = await explorer();
await browser.close();
console.log(JSON.stringify({ problems, overview, opened, searched, filtered }));
