"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["cuda-cpp", "cpp", "c", "cmake", "makefile"];

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function start() {
  const command = vscode.workspace.getConfiguration("cuport").get("path", "cuport");
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("cuport", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run ${command}: install cuport, or set cuport.path.`);
  }
}

/** @returns {Promise<void>} */
async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  const restart = vscode.workspace.onDidChangeConfiguration(async (event) => {
    if (!event.affectsConfiguration("cuport")) return;
    await deactivate();
    await start();
  });
  context.subscriptions.push(restart);
  await start();
}

module.exports = { activate, deactivate };
