-- Edits app/a.cu in Neovim, migrates it by its code action, and writes what it saw to seen.json.

---@param what string
---@param condition fun(): boolean
local function wait(what, condition)
  assert(vim.wait(120000, condition, 20), "timed out waiting for " .. what)
end

vim.cmd.edit("app/a.cu")
vim.api.nvim_buf_set_lines(0, 2, 2, true, { "// unsaved" })
wait("diagnostics", function()
  local first = vim.diagnostic.get(0)[1]
  return first ~= nil and first.lnum == 6
end)
local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.hover()
wait("hover", function()
  return vim.b.lsp_floating_preview ~= nil
end)
local hover = vim.api.nvim_buf_get_lines(vim.fn.winbufnr(vim.b.lsp_floating_preview), 0, -1, true)

vim.lsp.buf.code_action({
  apply = true,
  ---@param action lsp.CodeAction
  filter = function(action)
    return vim.startswith(action.title, "Migrate")
  end,
})
wait("the rename", function()
  return vim.endswith(vim.api.nvim_buf_get_name(0), "a.cpp")
end)
vim.cmd.wall()
vim.fn.writefile({ vim.json.encode({ marked = marked, hover = hover }) }, "seen.json")
