# The status line wrapper. Its argument is your own command in Base64, which no shell can misquote, or "alone" if you
# have none. Windows PowerShell reads this file as ANSI, so it holds only ASCII.

# Another wrapper may call this one back. Without a limit the two would never stop.
if ($env:LOOKOUT_WRAPPED -like 'xxx*') { exit 0 }
$env:LOOKOUT_WRAPPED += 'x'

$bytes = Read-InputBytes
$payload = $utf8.GetString($bytes).Trim()
# Claude Code stops a run when the next one starts, so saving comes first.
try { Save-Payload $payload 'status' "claude.$(Get-NameField $payload 'session_id')" $env:CLAUDE_PID } catch {}

if ($args[0] -ceq 'alone') {
  $status = try { ConvertFrom-Json $payload } catch { $null }
  $windows = [ordered]@{ ctx = $status.context_window; '5h' = $status.rate_limits.five_hour; wk = $status.rate_limits.seven_day }
  $parts = foreach ($label in $windows.Keys) {
    $percent = $windows[$label].used_percentage
    if ($null -ne $percent) { "$label $([Math]::Floor($percent + 0.5))%" }
  }
  $line = if ($parts) { $parts -join " $([char]0xB7) " } else { "ctx $([char]0x2014)" }
  $output = $utf8.GetBytes("$line`n")
  [Console]::OpenStandardOutput().Write($output, 0, $output.Length)
  exit 0
}

$start = New-Object Diagnostics.ProcessStartInfo (Get-Process -Id $PID).Path
$start.Arguments = "-NoProfile -NonInteractive -OutputFormat Text -EncodedCommand $($args[0])"
$start.UseShellExecute = $false
$start.RedirectStandardInput = $true
$child = [Diagnostics.Process]::Start($start)
# A command need not read its input.
try {
  $child.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
  $child.StandardInput.Close()
} catch {}
$child.WaitForExit()
exit $child.ExitCode
