-- :checkhealth lifecycle-ls

local NAME = 'lifecycle_ls'

---@param program string
local function check_binary(program)
  if vim.fn.executable(program) == 0 then
    vim.health.error(('`%s` was not found, or is not executable'):format(program), {
      'Put lifecycle-ls on PATH, or give its place:',
      ("vim.lsp.config('%s', { cmd = { '/path/to/lifecycle-ls', 'serve' } })"):format(NAME),
    })
    return
  end
  local result = vim.system({ program, '--version' }, { text = true }):wait(10000)
  local version = (result.stdout or ''):match('^lifecycle%-ls [^\n]+')
  if result.code == 0 and version then
    vim.health.ok(('%s at %s'):format(version, vim.fn.exepath(program)))
  else
    vim.health.error(('`%s --version` did not answer as lifecycle-ls'):format(program), result.stderr)
  end
end

---@param filetypes string[]
local function check_tofu(filetypes)
  local filetype = vim.filetype.match({ filename = 'main.tofu' })
  if vim.list_contains(filetypes, filetype) then
    vim.health.ok(('.tofu files have the filetype `%s`'):format(filetype))
  else
    vim.health.warn(('.tofu files have the filetype `%s`, which the server is not set up for'):format(filetype))
  end
end

local function check_clients()
  if not vim.lsp.is_enabled(NAME) then
    vim.health.warn('the server is not enabled', ("vim.lsp.enable('%s')"):format(NAME))
    return
  end
  local clients = vim.lsp.get_clients({ name = NAME })
  for _, client in ipairs(clients) do
    vim.health.ok('running for ' .. (client.root_dir or 'files outside a project'))
  end
  if #clients == 0 then
    vim.health.info('not running: it starts when a .tf or .tofu file is opened')
  end
  vim.health.info('log: ' .. vim.lsp.log.get_filename())
end

local function check()
  vim.health.start('lifecycle-ls')
  if vim.fn.has('nvim-0.12') == 0 then
    vim.health.error('Neovim 0.12 or later is needed')
    return
  end
  local config = assert(vim.lsp.config[NAME])
  if type(config.cmd) == 'table' then
    check_binary(config.cmd[1])
  end
  check_tofu(config.filetypes or {})
  check_clients()
end

return { check = check }
