# The hook. $1 is the agent's name and $2 its process id. Output could reach the model and a failure would reach the
# screen, so there is neither.
exec >/dev/null 2>&1
LC_ALL=C

lookout_payload=$(head -c 65536)
# The margin is for final line ends, which $(...) drops.
if [ ${#lookout_payload} -gt 65000 ]; then
  cat
  # What is large comes after the event's name, and the session's own fields before it.
  lookout_name_field hook_event_name || exit 0
  lookout_payload="${lookout_payload%%\"hook_event_name\"*}\"hook_event_name\":\"$lookout_value\",\"lookout_cut\":true}"
fi

lookout_name_field hook_event_name && event=$lookout_value &&
  lookout_name_field session_id && lookout_save "$lookout_live/hooks" "$1.$lookout_value.$event" "${2-}"
exit 0
