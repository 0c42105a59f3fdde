# The hook. Its arguments are the agent's name and the variable that holds its process id. Output could reach the
# model and a failure would reach the screen, so there is neither.
try {
  $bytes = Read-InputBytes
  $payload = $utf8.GetString($bytes).Trim()
  $eventName = Get-NameField $payload 'hook_event_name'
  if ($bytes.Length -ge 65536) {
    # What is large comes after the event's name, and the session's own fields before it.
    $head = $payload.Substring(0, $payload.IndexOf('"hook_event_name"', [StringComparison]::Ordinal))
    $payload = "$head`"hook_event_name`":`"$eventName`",`"lookout_cut`":true}"
  }
  $name = "$($args[0]).$(Get-NameField $payload 'session_id').$eventName"
  Save-Payload $payload 'hooks' $name ([Environment]::GetEnvironmentVariable($args[1]))
} catch {}
exit 0
