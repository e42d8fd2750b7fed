-- Works on its own: copy it to ~/.config/nvim/lsp/ and call vim.lsp.enable('lifecycle_ls').

local NAME = 'lifecycle_ls'

-- Neovim has no filetype for .tofu, and starts no server without one.
if not vim.filetype.match({ filename = 'main.tofu' }) then
  vim.filetype.add({ extension = { tofu = 'terraform' } })
end

---@param title string
---@param items vim.quickfix.entry[]
local function show_list(title, items)
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
end

--- Lists the resources that a code lens counts.
---@param command lsp.Command
---@param context { client_id: integer }
local function show_locations(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local locations = command.arguments[3] --[[@as lsp.Location[] ]]
  show_list(command.title, vim.lsp.util.locations_to_items(locations, client.offset_encoding))
end

--- One project's pending changes, and then what was not analysed.
---@param project table An entry of the answer to `lifecycle-ls/changes`.
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return vim.quickfix.entry[]
local function change_items(project, encoding)
  local items = {}
  ---@param location lsp.Location
  ---@param kind string
  ---@param text string
  local function add(location, kind, text)
    local item = vim.lsp.util.locations_to_items({ location }, encoding)[1]
    items[#items + 1] = { filename = item.filename, lnum = item.lnum, col = item.col, type = kind, text = text }
  end
  if type(project.problem) == 'string' then
    items[1] = { type = 'E', text = ('Cannot read %s: %s'):format(project.base, project.problem) }
  end
  for _, deployment in ipairs(project.deployments) do
    for _, change in ipairs(deployment.changes) do
      local fate = change.verb .. (change.losesData and ', with its data' or '')
      local causes = vim.iter(change.causes):map(function(cause) return cause.message end):join(' ← ')
      local text = ('%s: %s %s, because %s'):format(deployment.name, change.subject, fate, causes)
      add(change.location, change.losesData and 'E' or 'W', text)
    end
  end
  for _, omission in ipairs(project.notAnalysed) do
    add(omission.location, 'I', ('not analysed: %s; %s'):format(omission.reason, omission.help))
  end
  return items
end

---@param client vim.lsp.Client
local function list_changes(client)
  -- Neovim watches no files, so this makes the server look at the disk now.
  client:notify('workspace/didChangeWatchedFiles', { changes = {} })
  client:request('lifecycle-ls/changes', vim.empty_dict(), function(failure, answer)
    if failure or not answer then
      return vim.notify(failure and failure.message or 'The setting impact.enable is off', vim.log.levels.WARN)
    end
    local items, base = {}, 'HEAD'
    for _, project in ipairs(answer.projects) do
      base = project.base
      vim.list_extend(items, change_items(project, client.offset_encoding))
    end
    items[1] = items[1] or { text = 'Nothing is replaced or destroyed.' }
    show_list('Pending changes since ' .. base, items)
  end)
end

---@param client vim.lsp.Client
---@param section table
local function configure(client, section)
  client.settings = vim.tbl_deep_extend('force', client.settings, { ['lifecycle-ls'] = section })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

--- A command for the current buffer's server. Its argument is completed from one list of `lifecycle-ls/choices`.
---@param name string
---@param description string
---@param choices? 'bases'|'deployments'
---@param run fun(client: vim.lsp.Client, argument: string)
local function add_command(name, description, choices, run)
  ---@return vim.lsp.Client?
  local function current()
    return vim.lsp.get_clients({ name = NAME, bufnr = 0 })[1] or vim.lsp.get_clients({ name = NAME })[1]
  end
  ---@param typed string
  ---@return string[]
  local function complete(typed)
    local client = current()
    local reply = client and client:request_sync('lifecycle-ls/choices', vim.empty_dict())
    local all = vim.tbl_get(reply or {}, 'result', choices) or {}
    return vim.tbl_filter(function(choice) return vim.startswith(choice, typed) end, all)
  end
  vim.api.nvim_create_user_command(name, function(call)
    local client = current()
    if not client then
      return vim.notify('lifecycle-ls is not running', vim.log.levels.WARN)
    end
    run(client, call.args)
  end, { desc = description, nargs = choices and '?' or 0, complete = choices and complete })
end

local function add_commands()
  add_command('LifecycleChanges', 'List what the working tree replaces or destroys', 'bases', function(client, base)
    if base ~= '' then
      configure(client, { impact = { base = base } })
    end
    list_changes(client)
  end)
  add_command('LifecycleDeployment', 'Choose the deployment for hovers', 'deployments', function(client, name)
    configure(client, { deployment = name })
  end)
  add_command('LifecycleFetch', 'Download remote modules', nil, function(client)
    client:exec_cmd({ title = '', command = 'lifecycle-ls.fetchModules', arguments = { vim.uri_from_bufnr(0) } })
  end)
end

--- Attaches to no JSON but Terraform's and Terragrunt's. Without a folder from here, `root_markers` finds one.
---@param buffer integer
---@param attach fun(root?: string)
local function root_dir(buffer, attach)
  local inner = vim.api.nvim_buf_get_name(buffer):match('%.(%a+)%.json$')
  if vim.bo[buffer].filetype ~= 'json' or vim.list_contains({ 'tf', 'tofu', 'tfvars', 'hcl' }, inner) then
    attach()
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'lifecycle-ls', 'serve' },
  -- An empty .tf file has the filetype `tf`.
  filetypes = { 'terraform', 'tf', 'opentofu', 'terraform-vars', 'opentofu-vars', 'hcl', 'terragrunt', 'json' },
  root_dir = root_dir,
  root_markers = { 'lifecycle-ls.toml', '.git' },
  commands = { ['lifecycle-ls.showLocations'] = show_locations },
  on_init = add_commands,
}
