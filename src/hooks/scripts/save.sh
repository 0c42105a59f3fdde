# Lookout keeps the latest of what an agent tells this script, for your eyes only, and sends it nowhere.
# "lookout setup disable hooks" and "lookout setup disable statusline" take it out of the agent's settings.

# The shell that the agent starts reads this file, which saves starting another. $lookout is the file's path.
lookout=${lookout:-$0}
lookout_live=${lookout%/bin/*}/live

# Runs a function with the payload's pieces as further arguments. Cutting at each quote is far faster in a shell than
# matching patterns, and a key is then followed by a colon, and that by its text. It changes IFS.
lookout_with_pieces() {
  IFS='"'
  set -f
  set -- "$@" $lookout_payload
  set +f
  "$@"
}

# Sets lookout_value to the text of the first key $1 among the pieces, and fails unless that is fit for a file name.
lookout_find_name() {
  lookout_key=$1 lookout_older= lookout_last=
  shift
  for lookout_value; do
    if [ "$lookout_older" = "$lookout_key" ]; then
      case $lookout_last in : | ': ') ;; *) return 1 ;; esac
      case $lookout_value in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac
      [ ${#lookout_value} -le 64 ]
      return
    fi
    lookout_older=$lookout_last lookout_last=$lookout_value
  done
  return 1
}

lookout_name_field() {
  lookout_with_pieces lookout_find_name "$1"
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
