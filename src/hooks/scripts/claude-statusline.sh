# The status line wrapper. The same shell then runs your command, so the output, the exit code and any signal are your
# command's own. If you have none, $1 is "alone", and this prints a short line.

# Prints the used_percentage of each window among the pieces, rounded.
lookout_print_line() {
  lookout_line= lookout_label= lookout_last=
  for lookout_piece; do
    case $lookout_label:$lookout_piece in
      *:context_window) lookout_label=ctx ;;
      *:five_hour) lookout_label=5h ;;
      *:seven_day) lookout_label=wk ;;
      *)
        [ "$lookout_last" != used_percentage ] || lookout_add_percent "$lookout_piece"
        # Only the context window holds further objects, so a brace ends any other.
        case $lookout_label:$lookout_piece in ctx:rate_limits | ??:*\}*) lookout_label= ;; esac
        ;;
    esac
    lookout_last=$lookout_piece
  done
  printf '%s\n' "${lookout_line:-ctx —}"
}

lookout_add_percent() {
  lookout_number=${1#:}
  lookout_number=${lookout_number# }
  lookout_whole=${lookout_number%%[!0-9]*}
  [ -n "$lookout_label" ] && [ -n "$lookout_whole" ] || return
  case ${lookout_number#"$lookout_whole"} in .[5-9]*) lookout_whole=$((lookout_whole + 1)) ;; esac
  lookout_line="${lookout_line:+$lookout_line · }$lookout_label $lookout_whole%"
}

# Another wrapper may call this one back. Without a limit the two would never stop.
case ${LOOKOUT_WRAPPED-} in xxx*) exit 0 ;; esac
export LOOKOUT_WRAPPED="x${LOOKOUT_WRAPPED-}"

# The dot keeps $(...) from dropping a final line end.
lookout_input=$(cat && echo .)
lookout_payload=${lookout_input%.}
lookout_payload=${lookout_payload%"
"}

# Claude Code stops a run when the next one starts, so saving comes first.
(
  LC_ALL=C
  lookout_name_field session_id && lookout_save "$lookout_live/status" "claude.$lookout_value" "${CLAUDE_PID-}"
) >/dev/null 2>&1

if [ "${1-}" = alone ]; then
  lookout_with_pieces lookout_print_line
elif [ "$lookout_input" = "$lookout_payload." ] &&
  (umask 077 && printf %s "$lookout_payload" >"$lookout_live/status/input.$$.tmp") 2>/dev/null; then
  # Your command gets the same input. This one lacks a line end, which a here-document would add.
  exec <"$lookout_live/status/input.$$.tmp"
  rm -f "$lookout_live/status/input.$$.tmp"
else
  exec <<LOOKOUT_INPUT
$lookout_payload
LOOKOUT_INPUT
fi
