# The status line wrapper. Claude Code's own shell reads this file and then runs your command, so the output, the exit
# code and any signal are your command's own. If you have none, the file is run with "alone", and prints a short line.

# Adds "$1 31%" to the line, from the first used_percentage after the key $2 and before the text $3.
lookout_add_percent() {
  case $lookout_payload in *\"$2\":*) ;; *) return ;; esac
  lookout_value=${lookout_payload#*\"$2\":}
  lookout_value=${lookout_value%%"$3"*}
  case $lookout_value in *\"used_percentage\":*) ;; *) return ;; esac
  lookout_value=${lookout_value#*\"used_percentage\":}
  lookout_value=${lookout_value# }
  lookout_percent=${lookout_value%%[!0-9]*}
  [ -n "$lookout_percent" ] || return
  case ${lookout_value#"$lookout_percent"} in .[5-9]*) lookout_percent=$((lookout_percent + 1)) ;; esac
  lookout_line="${lookout_line:+$lookout_line · }$1 $lookout_percent%"
}

# Another wrapper may call this one back. Without a limit the two would never stop.
case ${LOOKOUT_WRAPPED-} in xxx*) exit 0 ;; esac
export LOOKOUT_WRAPPED="x${LOOKOUT_WRAPPED-}"

[ "${1-}" != alone ] || lookout=$0
lookout_folder=${lookout%/bin/*}/live/status
lookout_input=$(cat && echo .)
lookout_payload=$lookout_input
lookout_trim
# Claude Code stops a run when the next one starts, so saving comes first.
(
  LC_ALL=C
  lookout_name_field session_id && lookout_save "$lookout_folder" "claude.$lookout_value" "${CLAUDE_PID-}"
) >/dev/null 2>&1

if [ "${1-}" = alone ]; then
  lookout_line=
  lookout_add_percent ctx context_window '"rate_limits"'
  lookout_add_percent 5h five_hour '}'
  lookout_add_percent wk seven_day '}'
  printf '%s\n' "${lookout_line:-ctx —}"
elif [ "$lookout_input" = "$lookout_payload." ] &&
  (umask 077 && printf %s "$lookout_payload" >"$lookout_folder/input.$$.tmp") 2>/dev/null; then
  # Your command gets the same input. This one lacks a line end, which a here-document would add.
  exec <"$lookout_folder/input.$$.tmp"
  rm -f "$lookout_folder/input.$$.tmp"
else
  exec <<LOOKOUT_INPUT
$lookout_payload
LOOKOUT_INPUT
fi
