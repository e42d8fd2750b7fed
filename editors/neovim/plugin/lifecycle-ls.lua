-- Older releases lack vim.lsp.enable; :checkhealth lifecycle-ls says so.
if vim.fn.has('nvim-0.12') == 1 then
  vim.lsp.enable('lifecycle_ls')
end
