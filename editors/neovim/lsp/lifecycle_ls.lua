-- Works on its own: copy it to ~/.config/nvim/lsp/ and call vim.lsp.enable('lifecycle_ls').

-- Neovim has no filetype for .tofu, and starts no server without one.
if not vim.filetype.match({ filename = 'main.tofu' }) then
  vim.filetype.add({ extension = { tofu = 'terraform' } })
end

--- Lists the resources that a code lens counts.
---@param command lsp.Command
---@param context { client_id: integer }
local function show_locations(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local locations = command.arguments[3] --[[@as lsp.Location[] ]]
  local items = vim.lsp.util.locations_to_items(locations, client.offset_encoding)
  vim.fn.setqflist({}, ' ', { title = command.title, items = items })
  vim.cmd('botright copen')
end

--- Attaches to no JSON but Terraform's. Without a folder from here, `root_markers` finds one.
---@param buffer integer
---@param attach fun(root?: string)
local function root_dir(buffer, attach)
  local name = vim.api.nvim_buf_get_name(buffer)
  if vim.bo[buffer].filetype ~= 'json' or name:match('%.tf%.json$') or name:match('%.tofu%.json$') then
    attach()
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'lifecycle-ls', 'serve' },
  -- An empty .tf file has the filetype `tf`.
  filetypes = { 'terraform', 'tf', 'opentofu', 'json' },
  root_dir = root_dir,
  root_markers = { 'lifecycle-ls.toml', '.git' },
  commands = { ['lifecycle-ls.showLocations'] = show_locations },
}
