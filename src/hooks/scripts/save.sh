# Lookout keeps the latest of what an agent tells this script, for your eyes only, and sends it nowhere.
# "lookout setup disable hooks" and "lookout setup disable statusline" take it out of the agent's settings.

lookout_line_end='
'

# Takes the final dot, and a line end before it, off the payload. A reader adds the dot since $(...) drops line ends.
lookout_trim() {
  lookout_payload=${lookout_payload%.}
  case $lookout_payload in *"$lookout_line_end") lookout_payload=${lookout_payload%?} ;; esac
}

# Sets lookout_value to the text field $1 of the payload, and fails unless that is fit for a file name.
lookout_name_field() {
  case $lookout_payload in *\"$1\"*) ;; *) return 1 ;; esac
  lookout_value=${lookout_payload#*\"$1\"}
  case ${lookout_value%%\"*} in *[!:[:space:]]*) return 1 ;; esac
  lookout_value=${lookout_value#*\"}
  lookout_value=${lookout_value%%\"*}
  case $lookout_value in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac
  [ ${#lookout_value} -le 64 ]
}

# Saves the payload in the folder $1 as $2.json, whole or not at all, with the agent's process id $3.
# It changes the umask and the current folder.
lookout_save() {
  case $lookout_payload in \{*\}) ;; *) return 1 ;; esac
  [ ${#lookout_payload} -le 65536 ] || return
  umask 077
  [ -d "$1" ] || mkdir -p "$1"
  cd "$1" || return

  # Only a new file pays for clearing out those over a week old.
  [ -e "$2.json" ] || find . -type f -mtime +6 -delete
  lookout_keep_few ./*

  case $3 in '' | 0* | *[!0-9]*) lookout_pid=null ;; *) lookout_pid=$3 ;; esac
  printf '{"format":1,"pid":%s,"payload":%s}\n' "$lookout_pid" "$lookout_payload" >"$2.$$.tmp" &&
    mv -f "$2.$$.tmp" "$2.json" || rm -f "$2.$$.tmp"
}

# Given every file of the current folder, removes the oldest if there are too many.
lookout_keep_few() {
  [ $# -lt 256 ] || ls -t | tail -n +192 | xargs rm -f --
}
