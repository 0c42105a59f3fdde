# Lookout keeps the latest of what an agent tells this script, in your own folder, and sends it nowhere.
# "lookout setup disable hooks" and "lookout setup disable statusline" take it out of the agent's settings.

$ErrorActionPreference = 'Stop'
$utf8 = New-Object Text.UTF8Encoding $false

function Read-InputBytes {
  $buffer = New-Object IO.MemoryStream
  [Console]::OpenStandardInput().CopyTo($buffer)
  , $buffer.ToArray()
}

# A text field of the payload. Throws unless it is fit for a file name.
function Get-NameField($payload, $name) {
  $value = [regex]::Match($payload, "`"$name`"\s*:\s*`"([^`"]*)`"").Groups[1].Value
  if ($value -cnotmatch '\A[A-Za-z0-9_-]{1,64}\z') { throw "no usable $name" }
  $value
}

# Saves the payload whole or not at all, and clears out what is over a week old or too much.
function Save-Payload($payload, $kind, $name, $agentPid) {
  if ($payload -notmatch '(?s)\A\{.*\}\z' -or $utf8.GetByteCount($payload) -gt 65536) { return }
  $folder = [IO.Directory]::CreateDirectory([IO.Path]::Combine($PSScriptRoot, '..', 'live', $kind))
  $files = @($folder.GetFiles() | Sort-Object LastWriteTimeUtc -Descending)
  for ($index = 0; $index -lt $files.Count; $index++) {
    $isOld = $files[$index].LastWriteTimeUtc -lt [DateTime]::UtcNow.AddDays(-7)
    if ($isOld -or ($files.Count -ge 256 -and $index -ge 191)) { $files[$index].Delete() }
  }

  if ("$agentPid" -notmatch '\A[1-9][0-9]*\z') { $agentPid = 'null' }
  $temporary = [IO.Path]::Combine($folder.FullName, "$name.$PID.tmp")
  $target = [IO.Path]::Combine($folder.FullName, "$name.json")
  try {
    [IO.File]::WriteAllText($temporary, "{`"format`":1,`"pid`":$agentPid,`"payload`":$payload}`n", $utf8)
    if ([IO.File]::Exists($target)) { [IO.File]::Replace($temporary, $target, [NullString]::Value) }
    else { [IO.File]::Move($temporary, $target) }
  } finally {
    [IO.File]::Delete($temporary)
  }
}
