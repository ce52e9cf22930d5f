# The sandbox's only way out is its proxy, yet it tells programs to bypass that for private
# addresses, which leaves them unreachable.
export no_proxy=localhost,127.0.0.1,::1,169.254.0.0/16
export NO_PROXY=$no_proxy
export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'http.proxyAuthMethod=basic'"

# On Linux it guards names such as .bashrc with stand-ins, on which "git add ." and "git clean" fail.
# Have git ignore those, beside what the user ignores.
errand_devices=$(sh -c '
	top=$(git rev-parse --show-toplevel) || top=$(pwd -P)
	cut -d " " -f 5 /proc/self/mountinfo | sed "s/%/%%/g" | while read -r path; do printf "$path\n"; done | while read -r path; do
		case ${path#"$top"} in
		"$path" | /.git/*) false ;;
		*/.claude/*) [ -c "$path" ] ;;
		*/.*) [ -c "$path" ] || { [ -d "$path" ] && [ ! -w "$path" ] && [ -z "$(ls -A "$path")" ]; } ;;
		*) false ;;
		esac && printf "%s\n" "${path#"$top"}"
	done
' 2>/dev/null)
if [ -n "$errand_devices" ] && errand_ignore=$(mktemp "$TMPDIR/errand-ignore.XXXXXX"); then
	{
		cat "$(git config --path core.excludesFile || echo "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")"
		printf '\n%s\n' "$errand_devices" | sed 's/[][*?]/\\&/g'
	} >>"$errand_ignore" 2>/dev/null
	export "GIT_CONFIG_KEY_${GIT_CONFIG_COUNT:-0}=core.excludesFile" "GIT_CONFIG_VALUE_${GIT_CONFIG_COUNT:-0}=$errand_ignore" \
		"GIT_CONFIG_COUNT=$((${GIT_CONFIG_COUNT:-0} + 1))"
fi
unset errand_devices errand_ignore
